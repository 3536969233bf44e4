// Picks the instruction set, once a process.
#include <Eigen/Core>
#include <cstdlib>
#include <string>
#include <vector>

#include "compute/routines.h"
#include "core/check.h"
#include "ldfcore/build_info.h"

#if defined(LDFCORE_X86) && defined(_MSC_VER)
#include <isa_availability.h>
extern "C" int __isa_available;
#endif

namespace ldfcore {
namespace compute {
namespace baseline {
extern const Table kTable;
}
namespace avx2 {
extern const Table kTable;
}
namespace avx512 {
extern const Table kTable;
}

namespace {

struct Isa {
  std::string name;
  const Table* table;
};

std::vector<Isa> available_isas() {
  std::vector<Isa> isas = {{"baseline", &baseline::kTable}};
#if defined(LDFCORE_X86)
#if defined(_MSC_VER)
  const bool has_avx2 = __isa_available >= __ISA_AVAILABLE_AVX2;
  const bool has_avx512 = __isa_available >= __ISA_AVAILABLE_AVX512;
#else
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#endif
  if (has_avx2) isas.push_back({"avx2", &avx2::kTable});
  if (has_avx2 && has_avx512) isas.push_back({"avx512", &avx512::kTable});
#endif
  return isas;
}

Isa choose_isa() {
  const char* variable = std::getenv("LDFCORE_ISA");
  const std::string cap = variable == nullptr || *variable == 0 ? "avx512" : variable;
  require(cap == "baseline" || cap == "avx2" || cap == "avx512", "LDFCORE_ISA is '", cap,
          "'; it must be baseline, avx2 or avx512");
  const std::vector<Isa> isas = available_isas();
  for (const Isa& isa : isas) {
    if (isa.name == cap) return isa;
  }
  return isas.back();
}

const Isa& isa_in_use() {
  static const Isa isa = choose_isa();
  return isa;
}

}  // namespace

template <>
const Routines<float>& routines<float>() {
  return isa_in_use().table->float32;
}

template <>
const Routines<double>& routines<double>() {
  return isa_in_use().table->float64;
}

const VectorRoutines& vector_routines() { return isa_in_use().table->vector; }

}  // namespace compute

BuildInfo build_info() {
  BuildInfo info;
  info.version = LDFCORE_VERSION;
  info.isa = compute::isa_in_use().name;
  for (const auto& isa : compute::available_isas()) info.available_isas.push_back(isa.name);
  info.eigen = text(EIGEN_WORLD_VERSION, '.', EIGEN_MAJOR_VERSION, '.', EIGEN_MINOR_VERSION);
#if EIGEN_MAJOR_VERSION >= 5
  info.eigen = EIGEN_VERSION_STRING;
#endif
  info.compiler = LDFCORE_COMPILER;
  return info;
}

}  // namespace ldfcore
