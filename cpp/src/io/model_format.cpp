// Models to bytes and back. docs/model-file.md is the specification; released versions never
// change.
#include <array>
#include <istream>

#include "io/archive.h"
#include "ldfcore/model_file.h"

namespace ldfcore {

template <class Archive>
void fields(Archive& archive, SvmParameters& p) {
  archive(p.kernel, p.features, p.classes, p.support, p.support_counts, p.support_vectors,
          p.coefficients, p.intercepts, p.margins, p.sigmoids, p.centre);
}

template <class Archive>
void fields(Archive& archive, LinearParameters& p) {
  archive(p.classes, p.weights, p.intercepts);
}

template <class Archive>
void fields(Archive& archive, LdaParameters& p) {
  archive(p.discriminants, p.priors, p.means, p.centre, p.directions, p.eigenvalues, p.costs);
}

template <class Archive>
void fields(Archive& archive, NystroemParameters& p) {
  archive(p.kernel, p.landmarks, p.linear);
}

namespace {

constexpr std::string_view kMagic = "\x89LDF\r\n\x1a\n";
constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kHeaderSize = 20;
constexpr std::size_t kChecksumSize = 4;

/// The CRC-32 of zlib, eight bytes at a time.
std::uint32_t crc32(std::string_view bytes) {
  static constexpr auto kTables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> tables{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0xEDB88320 * (crc & 1));
        table[byte] = crc;
      }
    }
    return tables;
  }();
  std::uint32_t crc = 0xFFFFFFFF;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    for (int k = 0; k < 8; ++k) crc ^= kTables[7 - k][(word >> (8 * k)) & 255];
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ kTables[0][(crc ^ std::uint8_t(byte)) & 255];
  return ~crc;
}

/// The size of the whole file, from its start.
std::uint64_t declared_size(std::string_view bytes) {
  if (bytes.substr(0, kMagic.size()) != kMagic.substr(0, bytes.size()))
    throw ModelFileError("this is not an ldfcore model file");
  if (bytes.size() < kHeaderSize)
    throw ModelFileError(text("the model file is truncated: it has only ", bytes.size(), " bytes"));
  Reader header(bytes.substr(kMagic.size()));
  const auto version = header.next<std::uint32_t>();
  if (version > kVersion) {
    throw ModelFileError(text("the model file has format version ", version,
                              ", which is newer than the ", kVersion,
                              " that this ldfcore reads; upgrade ldfcore"));
  }
  const auto size = header.next<std::uint64_t>();
  if (version == 0 || size < kHeaderSize + kChecksumSize)
    throw ModelFileError("the model file is corrupt: its header is impossible");
  return size;
}

/// How many classes and features there are to name.
struct Counts {
  std::pair<Index, Index> operator()(const SvmModel& m) const {
    return {length(m.classes()), m.parameters().features};
  }
  std::pair<Index, Index> operator()(const LinearModel& m) const {
    return {length(m.classes()), m.parameters().weights.cols};
  }
  std::pair<Index, Index> operator()(const LdaModel& m) const { return (*this)(m.linear()); }
  std::pair<Index, Index> operator()(const NystroemModel& m) const {
    return {length(m.classes()), m.parameters().landmarks.cols};
  }
  std::pair<Index, Index> operator()(const PolynomialMap& m) const { return {0, m.features()}; }
};

void check_names(const ModelFile& file) {
  const auto [classes, features] = std::visit(Counts(), file.model);
  require(file.class_names.empty() || length(file.class_names) == classes, "there are ",
          file.class_names.size(), " class names for ", classes, " classes");
  require(file.feature_names.empty() || length(file.feature_names) == features, "there are ",
          file.feature_names.size(), " feature names for ", features, " features");
}

AnyModel read_model(Reader& reader) {
  const auto kind = reader.next<std::uint8_t>();
  if (kind == 0) return SvmModel(reader.next<SvmParameters>());
  if (kind == 1) return LinearModel(reader.next<LinearParameters>());
  if (kind == 2) return LdaModel(reader.next<LdaParameters>());
  if (kind == 3) return NystroemModel(reader.next<NystroemParameters>());
  require(kind == 4, "the model kind ", int(kind), " is unknown");
  // Braces keep the reads in order.
  return PolynomialMap{reader.next<Index>(), reader.next<int>(), reader.next<double>(),
                       reader.next<double>()};
}

}  // namespace

std::string to_bytes(const ModelFile& file) {
  check_names(file);
  Writer writer;
  writer.bytes = kMagic;
  writer(kVersion, std::uint64_t(0), std::uint8_t(file.model.index()));
  std::visit(
      [&](const auto& model) {
        if constexpr (std::is_same_v<decltype(model), const PolynomialMap&>) {
          writer(model.features(), model.degree(), model.gamma(), model.coef0());
        } else {
          writer(model.parameters());
        }
      },
      file.model);
  writer(file.class_names, file.feature_names, file.metadata);
  const std::uint64_t size = writer.bytes.size() + kChecksumSize;
  std::memcpy(&writer.bytes[kHeaderSize - sizeof size], &size, sizeof size);
  writer(crc32(writer.bytes));
  return std::move(writer.bytes);
}

ModelFile from_bytes(std::string_view bytes) {
  const std::uint64_t size = declared_size(bytes);
  if (bytes.size() != size) {
    throw ModelFileError(text("the model file is ", bytes.size() < size ? "truncated" : "corrupt",
                              ": it has ", bytes.size(), " bytes, but declares ", size));
  }
  const std::string_view covered = bytes.substr(0, size - kChecksumSize);
  try {
    require(Reader(bytes.substr(covered.size())).next<std::uint32_t>() == crc32(covered),
            "its checksum does not match");
    Reader reader(covered.substr(kHeaderSize));
    ModelFile file{read_model(reader)};
    reader(file.class_names, file.feature_names, file.metadata);
    reader.finish();
    check_names(file);
    return file;
  } catch (const std::invalid_argument& error) {
    throw ModelFileError(text("the model file is corrupt: ", error.what()));
  }
}

ModelFile load(std::istream& stream) {
  // Grows only as bytes arrive, so a false size cannot exhaust memory.
  std::string bytes;
  const auto read_up_to = [&](std::uint64_t size) {
    while (bytes.size() < size && stream) {
      const std::size_t known = bytes.size();
      bytes.resize(known + std::min<std::uint64_t>(size - known, 1 << 20));
      stream.read(&bytes[known], std::streamsize(bytes.size() - known));
      bytes.resize(known + stream.gcount());
    }
  };
  read_up_to(kHeaderSize);
  read_up_to(declared_size(bytes));
  return from_bytes(bytes);
}

}  // namespace ldfcore
