#include "linear/normal_system.h"

#include "core/conjugate_gradient.h"
#include "core/gram.h"
#include "core/moments.h"

namespace ldfcore {

bool factorising_pays(const Design& x, Index rows) {
  // Generous to factorising, whose cost does not depend on the conditioning.
  const double iterations = 1000 * (double(rows) * x.row_cycles() + 4 * double(x.cols()));
  return x.cols() <= kMaxSide &&
         double(rows) * gram_row_cycles(x) / 4 + cholesky_cycles(x.cols()) < iterations;
}

void NormalSystem::set(const Array& weights, double scale, double ridge, double bias_ridge) {
  scale_ = scale;
  ridge_ = Vector::Constant(problem_.dimension(), ridge / scale);
  ridge_.tail(1)[0] = problem_.has_bias ? bias_ridge / scale : 0;
  if (!factorise_) return prepare_iterations(weights);
  update_matrix(weights, ridge > 0);
  Cholesky::Options options{4 * kEpsilon * std::sqrt(double(ridge_.size())), ridge_};
  // Columns that are dependent over all rows stay out for good. No row would stop a step along
  // them, so rounding in a later pivot could send the weights far away.
  const bool first = ridge == 0 && usable_.size() == 0;
  if (first) options.tolerance = std::max(options.tolerance, 1e-13);
  if (usable_.size() > 0)
    options.scales = inverse_roots(map(matrix_).diagonal() + ridge_).cwiseProduct(usable_);
  factor_.emplace(matrix_, options, context_);
  if (!first) return;
  usable_ = Vector::Zero(ridge_.size());
  for (Index p = 0; p < factor_->rank(); ++p) usable_[factor_->order()[p]] = 1;
}

// Between late Newton steps few rows enter or leave, so the matrix is patched. That leaves rounding
// where there should be zeros, which only a ridge makes harmless.
void NormalSystem::update_matrix(const Array& weights, bool may_patch) {
  const bool patch = may_patch && weights_.size() > 0 && weight_passed_ < 100 * weights.sum() &&
                     (weights != weights_).count() + 64 < (weights != 0).count();
  if (patch) {
    const Array gained = (weights - weights_).max(0.0);
    map(matrix_) += map(problem_.normal_matrix(gained, context_));
    map(matrix_) -= map(problem_.normal_matrix((weights_ - weights).max(0.0), context_));
    weight_passed_ += gained.sum();
  } else {
    matrix_ = problem_.normal_matrix(weights, context_);
    weight_passed_ = weights.sum();
  }
  weights_ = weights;
}

void NormalSystem::prepare_iterations(const Array& weights) {
  const std::vector<Index> positions = nonzero_positions(weights);
  std::vector<double> by_row(problem_.x->input().rows());
  for (const Index k : positions) by_row[problem_.rows[k]] = weights[k];
  weighted_rows_ = problem_.subset(positions);
  weights_ = weights(positions);
  Vector diagonal = Vector::Zero(ridge_.size());
  if (!positions.empty()) {
    const ColumnMoments moments =
        column_moments(*problem_.x, weighted_rows_->rows, by_row.data(), nullptr, 1, context_);
    diagonal << moments.raw_squares(), problem_.has_bias ? weights_.sum() : 0;
  }
  preconditioner_ = inverse_roots(diagonal + ridge_).cwiseAbs2();
}

Vector NormalSystem::solve(const Vector& right, double tolerance) const {
  if (factorise_) return factor_->solve(right) / scale_;
  const auto times_matrix = [&](const Vector& v) -> Vector {
    return weighted_rows_->combine(weights_ * weighted_rows_->margins(v, context_), context_) +
           ridge_.cwiseProduct(v);
  };
  return conjugate_gradient(times_matrix, right, preconditioner_, tolerance, 1000,
                            context_.monitor())
             .x /
         scale_;
}

}  // namespace ldfcore
