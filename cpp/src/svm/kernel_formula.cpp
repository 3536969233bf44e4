#include "svm/kernel_formula.h"

#include <algorithm>

#include "core/moments.h"

namespace ldfcore {

using compute::Formula;

void check_kernel(const Kernel& kernel) {
  require(kernel.type <= KernelType::custom, "the kernel type is unknown");
  require_non_negative("gamma", kernel.gamma.value_or(0));
  require(std::isfinite(kernel.coef0), "coef0 is ", kernel.coef0, "; it must be finite");
  require(kernel.degree >= 0, "degree is ", kernel.degree, "; it must not be negative");
  require((kernel.type == KernelType::custom) == bool(kernel.function),
          "kernel.function must be set if and only if kernel.type is custom");
}

double scale_gamma(const Input& x, const Targets& targets, Context& context) {
  const ColumnMoments moments = raw_column_moments(x, targets, context);
  return scale_gamma(moments.counts[0], row_of(moments.means, 0), moments.squares);
}

double scale_gamma(double weight, const Vector& means, const Vector& squares) {
  const auto cols = double(means.size());
  const double mean = means.mean();
  const double variance = (squares.array() / weight + (means.array() - mean).square()).mean();
  const double gamma = 1 / (cols * variance);
  const bool constant = std::sqrt(variance) <= 4 * kEpsilon * std::abs(mean);
  return constant || !std::isfinite(gamma) ? 1 : gamma;
}

compute::KernelTerms kernel_terms(const Kernel& kernel, double largest_squared_norm) {
  const double gamma = kernel.gamma.value_or(0);
  const bool cancels = kernel.type == KernelType::gaussian && gamma * largest_squared_norm > 1e6;
  static_assert(int(Formula::sigmoid) == int(KernelType::sigmoid));
  return {Formula(kernel.type), gamma, kernel.coef0, kernel.degree, cancels};
}

double rounding_scale(const compute::KernelTerms& kernel, double squared_norm) {
  const double argument = kernel.gamma * squared_norm;
  switch (kernel.formula) {
    case Formula::linear:
      return std::sqrt(squared_norm);
    case Formula::polynomial:
      return std::sqrt(std::max(1, kernel.degree) *
                       std::pow(argument + std::abs(kernel.coef0), kernel.degree));
    case Formula::gaussian:
      return std::sqrt(1 + 2 * (kernel.subtract_close_rows ? std::min(argument, 1e3) : argument));
    case Formula::sigmoid:
      break;
  }
  // tanh flattens out, so the error of a large argument rarely reaches the value.
  return std::sqrt(1 + std::min(argument + std::abs(kernel.coef0), 1e3));
}

bool fits_float32(const compute::KernelTerms& kernel, double largest_scale) {
  // The values of a bounded kernel do not grow with their errors.
  const double limit = kernel.formula == Formula::gaussian  ? 400
                       : kernel.formula == Formula::sigmoid ? 30
                                                            : 1e5;
  return !kernel.subtract_close_rows && kernel.gamma < 1e30 && largest_scale > 1e-5 &&
         largest_scale < limit;
}

void require_no_overflow(const Kernel& kernel, double scale) {
  if (scale < 1e70) return;
  require(kernel.type == KernelType::polynomial, "kernel values overflow; scale the data down");
  refuse("the polynomial kernel overflows with degree=", kernel.degree,
         ", gamma=", kernel.gamma.value_or(0), " and coef0=", kernel.coef0,
         "; scale the data down, or lower gamma or degree");
}

double entry_cycles(const RowFormat& format, std::size_t value_bytes) {
  return format.dot_cycles(value_bytes) + (value_bytes == 4 ? 0.4 : 1.0);
}

}  // namespace ldfcore
