// Scatter matrices, and the eigenproblem and criterion of Fisher's discriminant.
#pragma once

#include <vector>

#include "ldfcore/fit.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

/// Weighted sums, not covariances. Those of separate batches merge into those of all their rows.
struct Scatter {
  /// sum_c counts_c (mean_c - mean)(mean_c - mean)'
  Matrix between() const;
  /// within + between()
  Matrix total() const;

  std::vector<int> classes;  ///< Ascending; empty if there were no rows.
  std::vector<double> counts;
  Matrix means;   ///< One class a row.
  Matrix within;  ///< sum_i weight_i (x_i - mean of its class)(x_i - mean of its class)'
};

/// One pass over x. A single class is enough.
Scatter scatter_matrices(const MatrixView& x, const std::vector<int>& labels,
                         const FitOptions& options = {});

Scatter merge(const Scatter& a, const Scatter& b);

struct Eigenpairs {
  std::vector<double> values;  ///< Descending.
  Matrix vectors;              ///< One a column, with V'BV = I.
};

/// Solves Av = lambda Bv for symmetric A and positive definite B.
Eigenpairs generalized_eigh(const MatrixView& a, const MatrixView& b,
                            const RunOptions& options = {});

/// J(W) = det(W' between W) / det(W' within W), for directions in the columns of `w`.
double fisher_criterion(const MatrixView& w, const MatrixView& x, const std::vector<int>& labels,
                        const FitOptions& options = {});

}  // namespace ldfcore
