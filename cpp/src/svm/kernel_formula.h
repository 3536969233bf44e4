// What can be said of a kernel from its formula alone.
#pragma once

#include "compute/routines.h"
#include "core/algebra.h"
#include "core/input.h"
#include "core/rows.h"
#include "core/targets.h"
#include "ldfcore/kernel.h"

namespace ldfcore {

inline bool has_formula(const Kernel& kernel) {
  return kernel.type != KernelType::precomputed && kernel.type != KernelType::custom;
}

inline bool uses_gamma(const Kernel& kernel) {
  return has_formula(kernel) && kernel.type != KernelType::linear;
}

/// Whether shifting all rows leaves an SVM as it is, so that they may be centred.
inline bool ignores_shifts(const Kernel& kernel) {
  return kernel.type == KernelType::gaussian || kernel.type == KernelType::linear;
}

void check_kernel(const Kernel& kernel);

/// 1 / (columns * weighted variance of all values), or 1 for constant data.
double scale_gamma(const Input& x, const Targets& targets, Context& context);
/// The same from the total weight, and each column's mean and squared deviations.
double scale_gamma(double weight, const Vector& means, const Vector& squares);

/// For rows whose squared norms reach `largest_squared_norm`.
compute::KernelTerms kernel_terms(const Kernel& kernel, double largest_squared_norm);

/// A number s(x) such that K(x, z) has a rounding error of about epsilon s(x) s(z).
double rounding_scale(const compute::KernelTerms& kernel, double squared_norm);

/// Whether rows up to this squared norm are far from both ends of float32's range.
inline bool within_float32(double squared_norm) {
  return squared_norm > 1e-20 && squared_norm < 1e20;
}

/// Whether float32 gives useful kernel values for rows up to this scale.
bool fits_float32(const compute::KernelTerms& kernel, double largest_scale);

/// Throws, naming the kernel's parameters, if a row of this scale overflows.
void require_no_overflow(const Kernel& kernel, double scale);

/// The estimated cycles of one kernel value.
double entry_cycles(const RowFormat& format, std::size_t value_bytes);

}  // namespace ldfcore
