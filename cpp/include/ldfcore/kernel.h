#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "ldfcore/matrix.h"

namespace ldfcore {

enum class KernelType : std::uint8_t {
  linear,       ///< x.z
  polynomial,   ///< (gamma x.z + coef0)^degree
  gaussian,     ///< exp(-gamma |x - z|^2)
  sigmoid,      ///< tanh(gamma x.z + coef0); indefinite, so a fit ends at a stationary point
  precomputed,  ///< The input holds K(row, j) for every training row j.
  custom,       ///< Kernel::function
};

struct Kernel {
  KernelType type = KernelType::gaussian;
  /// Unset means 1 / (columns * variance of all training values). A fitted model has it set.
  std::optional<double> gamma;
  double coef0 = 0;
  int degree = 3;
  /// K(x, z) on two dense rows of `size` values. Symmetric, and called from several threads.
  std::function<double(const double* x, const double* z, Index size)> function;
};

}  // namespace ldfcore
