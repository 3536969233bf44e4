// Compiled once an instruction set, with LDFCORE_ISA naming it.
#include "compute/kernel_tiles.h"
#include "compute/product.h"
#include "compute/row_vector.h"
#include "compute/smo_steps.h"

namespace ldfcore::compute::LDFCORE_ISA {

template <class T>
constexpr Routines<T> kRoutines = {product<T>, kernel_block<T>, kernel_sums<T>, combine<T>, smo<T>};

extern const Table kTable;
const Table kTable = {kRoutines<float>,
                      kRoutines<double>,
                      {dots, add_rows, pack_row, widen, kernel_of_dots, reflect_band}};

}  // namespace ldfcore::compute::LDFCORE_ISA
