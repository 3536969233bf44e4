// Model files on disk, and using one without knowing its kind.
#include "ldfcore/model_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

#include "core/check.h"

#if !defined(_WIN32)
#include <fcntl.h>
#include <unistd.h>
#endif

namespace ldfcore {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* what, const fs::path& path) {
  throw fs::filesystem_error(what, path, {errno != 0 ? errno : EIO, std::generic_category()});
}

/// Without this, a power cut soon after the rename could leave an empty file in place of the old.
bool flush_to_disk([[maybe_unused]] const fs::path& path) {
#if defined(_WIN32)
  return true;
#else
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
  if (descriptor >= 0) close(descriptor);
  return flushed;
#endif
}

template <class Result, class Use>
Result with_classifier(const AnyModel& any, const Use& use) {
  return std::visit(
      [&](const auto& model) -> Result {
        if constexpr (std::is_same_v<decltype(model), const PolynomialMap&>) {
          refuse("the file holds a polynomial map, which has no classes");
        } else {
          return use(model);
        }
      },
      any);
}

}  // namespace

std::vector<int> ModelFile::predict(const MatrixView& x, const RunOptions& options) const {
  return with_classifier<std::vector<int>>(model,
                                           [&](const auto& m) { return m.predict(x, options); });
}

std::string ModelFile::class_name(int label) const {
  return with_classifier<std::string>(model, [&](const auto& m) {
    const auto found = std::find(m.classes().begin(), m.classes().end(), label);
    require(found != m.classes().end(), "the model has no class ", label);
    return class_names.empty() ? std::to_string(label)
                               : class_names.at(found - m.classes().begin());
  });
}

void save(const ModelFile& file, std::ostream& stream) {
  const std::string bytes = to_bytes(file);
  if (!stream.write(bytes.data(), std::streamsize(bytes.size())).flush()) {
    throw std::ios_base::failure("cannot write the model to the stream");
  }
}

void save(const ModelFile& file, const fs::path& path) {
  const std::string bytes = to_bytes(file);
  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // Writes through a link.
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    throw fs::filesystem_error(
        "cannot replace what is not a regular file", path,
        std::make_error_code(fs::is_directory(old) ? std::errc::is_a_directory
                                                   : std::errc::invalid_argument));
  }
  std::random_device random;
  const fs::path draft = target.parent_path() / text(".ldfcore-", random(), random(), ".tmp");
  try {
    errno = 0;
    std::ofstream stream(draft, std::ios::binary);
    if (stream && fs::exists(old)) fs::permissions(draft, old.permissions());
    stream.write(bytes.data(), std::streamsize(bytes.size()));
    stream.close();
    if (!stream || !flush_to_disk(draft)) fail("cannot write the model", path);
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

ModelFile load(const fs::path& path) {
  errno = 0;
  std::ifstream stream(path, std::ios::binary);
  if (stream.is_open()) stream.peek();
  if (!stream.is_open() || stream.bad()) fail("cannot read the model", path);
  return load(stream);
}

}  // namespace ldfcore
