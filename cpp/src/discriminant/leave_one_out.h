// Exact leave-one-out for ridge least squares: without row i, its residual grows by 1 / (1 - h_i),
// where h_i is its leverage. Of a row of weight k, one copy is left out.
#pragma once

#include "discriminant/responses.h"

namespace ldfcore {

struct AlphaChoice {
  double alpha = 0;
  double accuracy = -1;
  double squared_error = 0;
};

/// `scatter` is that of the rows about `mean`, and `rights` has the normal equations' right sides.
AlphaChoice choose_alpha(const LeastSquares& problem, const Matrix& scatter, const Vector& mean,
                         const Matrix& rights, const std::vector<double>& alphas, Context& context);

}  // namespace ldfcore
