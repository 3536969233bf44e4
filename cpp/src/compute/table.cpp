// Compiled once an instruction set, with LDFCORE_ISA naming it.
#include "compute/kernel_tiles.h"
#include "compute/product.h"
#include "compute/smo_steps.h"

namespace ldfcore::compute::LDFCORE_ISA {

template <class T>
constexpr Routines<T> kRoutines = {product<T>, kernel_block<T>, kernel_sums<T>, combine<T>, smo<T>};

extern const Table kTable;
const Table kTable = {kRoutines<float>, kRoutines<double>};

}  // namespace ldfcore::compute::LDFCORE_ISA
