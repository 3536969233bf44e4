#pragma once

#include <string>
#include <vector>

namespace ldfcore {

struct BuildInfo {
  std::string version;
  /// In use: "baseline", "avx2" or "avx512". The environment variable LDFCORE_ISA caps it.
  std::string isa;
  /// Those that both this build and this processor support, slowest first.
  std::vector<std::string> available_isas;
  std::string eigen;
  std::string compiler;
};

BuildInfo build_info();

}  // namespace ldfcore
