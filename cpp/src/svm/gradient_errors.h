// How far rounding may have moved the solver's gradients, and the check in float64 that this calls
// for.
#pragma once

#include <limits>
#include <vector>

#include "svm/kernel_matrix.h"
#include "svm/variables.h"

namespace ldfcore {

template <class T>
inline constexpr double kRounding = std::numeric_limits<T>::epsilon();

/// What one pass over the variables tells of the solution's size.
struct Measures {
  /// The typical rounding error of a gradient.
  template <class T>
  double noise() const {
    return kRounding<T> * free_scale * std::sqrt(scaled_squares);
  }

  Index free = 0;
  double free_scale = 0;      // The root mean square scale of the free variables.
  double scaled_squares = 0;  // sum (beta scale)^2
};

class GradientErrors {
 public:
  GradientErrors(const KernelData& data, Variables& variables, double start_error)
      : data_(data), v_(variables), per_scale_(variables.size(), start_error) {}

  double scale(Index k) const { return data_.scales[v_.row[k]]; }
  Measures measure() const;
  /// Times a row's scale, it bounds the error of its gradient.
  double largest() const { return map(per_scale_).maxCoeff(); }

  /// Widens the bounds after beta has made a net change and travelled a path of these scaled
  /// lengths, in a precision with this rounding.
  void add(double rounding, double net_change, double path);
  /// Recomputes each doubtful gradient that could set the violation, and returns that. `linear` is
  /// by origin, and the solver has applied `entries` kernel values so far.
  double verify(KernelMatrix<double>& matrix, const std::vector<double>& linear, double tolerance,
                double entries, Context& context);

 private:
  double error(Index k) const { return per_scale_[v_.origin[k]] * scale(k); }
  double least_heavy_multiplier(double tolerance, double entries) const;

  const KernelData& data_;
  Variables& v_;
  std::vector<double> per_scale_;  // By origin.
};

}  // namespace ldfcore
