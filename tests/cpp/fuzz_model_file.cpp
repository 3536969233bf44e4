// A libFuzzer target for the loader; docs/contributing.md has the command. It repairs the size and
// the checksum, so that mutations reach the parser, and uses every model that loads.
#include <ldfcore/ldfcore.h>
#include <zlib.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  if (size >= 24) {
    const std::uint64_t declared = size;
    std::memcpy(&bytes[12], &declared, 8);
    const auto checksum =
        std::uint32_t(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), size - 4));
    std::memcpy(&bytes[size - 4], &checksum, 4);
  }
  std::optional<ldfcore::ModelFile> file;
  try {
    file = ldfcore::from_bytes(bytes);
  } catch (const ldfcore::ModelFileError&) {
    return 0;
  }
  const std::string again = ldfcore::to_bytes(*file);
  if (ldfcore::to_bytes(ldfcore::from_bytes(again)) != again) std::abort();
  const double row[] = {1, -2, 0.5};
  try {
    file->class_name(file->predict({row, 1, 3}, {1, {}})[0]);
  } catch (const std::invalid_argument&) {
    // Another width, or values that overflow.
  }
  return 0;
}
