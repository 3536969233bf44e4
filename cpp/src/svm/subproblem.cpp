// SMO needs about as many steps as the kernel's condition number, which unscaled data or a large C
// makes astronomical. So whenever SMO has spent what a Cholesky factorisation of the free
// variables would cost, we take Newton steps on them, dropping each one that reaches a bound.
#include "svm/subproblem.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "compute/routines.h"
#include "core/check.h"

namespace ldfcore {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<Index> free_variables(const Subproblem& p) {
  std::vector<Index> free;
  for (Index k = 0; k < length(p.beta); ++k) {
    if (p.lower[k] < p.beta[k] && p.beta[k] < p.upper[k]) free.push_back(k);
  }
  return free;
}

/// Turns the Cholesky factor of a matrix of `size` rows into that of the matrix without row and
/// column k, by a rank-one update of the part below k.
void remove_from_factor(MatrixXd& factor, Index size, Index k) {
  const Index below = size - k - 1;
  VectorXd extra = factor.col(k).segment(k + 1, below);
  for (Index j = 0; j < k; ++j) {
    double* column = &factor(k, j);
    std::copy_n(column + 1, below, column);
  }
  for (Index j = 0; j < below; ++j) {
    const double* from = &factor(k + 1, k + 1 + j);
    double* to = &factor(k, k + j);
    const double radius = std::hypot(from[j], extra[j]);
    const double cosine = from[j] / radius, sine = extra[j] / radius;
    for (Index i = j; i < below; ++i) {
      to[i] = cosine * from[i] + sine * extra[i];
      extra[i] = cosine * extra[i] - sine * from[i];
    }
  }
}

void erase_at(VectorXd& values, Index k) {
  std::copy(values.begin() + k + 1, values.end(), values.begin() + k);
  values.conservativeResize(values.size() - 1);
}

/// Minimises over the face of `free`, given the factor of K + diag(ridge) on it. Where K is
/// singular the ridge makes the step a long move along its null space, which ends at a bound.
void descend_face(MatrixXd& factor, VectorXd ridge, std::vector<Index> free, Subproblem& p,
                  Monitor& monitor) {
  VectorXd gradient(length(free));
  for (Index k = 0; k < length(free); ++k) gradient[k] = p.gradient[free[k]];
  for (Index size = length(free); size >= 2; --size) {
    monitor.checkpoint();
    const auto solve = [&](VectorXd right) {
      const auto lower = factor.topLeftCorner(size, size).triangularView<Eigen::Lower>();
      lower.solveInPlace(right);
      lower.transpose().solveInPlace(right);
      return right;
    };
    // (K + ridge) d = g - multiplier, with sum(d) = 0.
    const VectorXd of_ones = solve(VectorXd::Ones(size));
    gradient.array() -= of_ones.dot(gradient) / of_ones.sum();
    VectorXd direction = solve(gradient);
    direction -= of_ones * (direction.sum() / of_ones.sum());
    direction.array() -= direction.mean();
    if (!direction.allFinite()) return;

    double step = 1;
    Index blocking = -1;
    const auto bound = [&](Index k) { return (direction[k] > 0 ? p.upper : p.lower)[free[k]]; };
    for (Index k = 0; k < size; ++k) {
      const double reach = (bound(k) - p.beta[free[k]]) / direction[k];
      if (direction[k] != 0 && reach < step) step = reach, blocking = k;
    }
    for (Index k = 0; k < size; ++k) {
      const Index v = free[k];
      p.beta[v] = k == blocking
                      ? bound(k)
                      : std::clamp(p.beta[v] + step * direction[k], p.lower[v], p.upper[v]);
    }
    if (blocking < 0) return;
    gradient -= step * (gradient - ridge.cwiseProduct(direction));
    remove_from_factor(factor, size, blocking);
    erase_at(gradient, blocking);
    erase_at(ridge, blocking);
    free.erase(free.begin() + blocking);
  }
}

template <class T>
void take_newton_steps(const T* block, Index stride, const std::vector<Index>& free, Subproblem& p,
                       Monitor& monitor) {
  const Index size = length(free);
  MatrixXd factor(size, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i) factor(i, j) = block[free[j] * stride + free[i]];
  }
  // Just above the rounding errors of the block, which could make it indefinite.
  const double relative = std::numeric_limits<T>::epsilon() * (8 + 4 * std::sqrt(double(size)));
  const VectorXd diagonal = factor.diagonal().cwiseAbs();
  const VectorXd ridge = relative * (diagonal.array() + 1e-3 * diagonal.mean()) + 1e-200;
  factor.diagonal() += ridge;
  if (Eigen::LLT<Eigen::Ref<MatrixXd>>(factor).info() != Eigen::Success) return;

  Subproblem trial = p;
  descend_face(factor, ridge, free, trial, monitor);
  for (const Index j : free) {
    const double change = trial.beta[j] - p.beta[j];
    for (Index i = 0; i < length(p.beta); ++i) trial.gradient[i] -= change * block[j * stride + i];
  }
  double gain = 0;
  for (const Index j : free)
    gain += (trial.beta[j] - p.beta[j]) * (trial.gradient[j] + p.gradient[j]);
  if (gain > 0) p = std::move(trial);
}

}  // namespace

template <class T>
Index solve_subproblem(const T* block, Subproblem& problem, double tolerance, Index max_steps,
                       Monitor& monitor) {
  const Index size = length(problem.beta), stride = round_up(size, compute::kLine<T>);
  const Buffer<T> scratch(5 * stride);
  const double step_cycles = 150 + 0.12 * double(size * sizeof(T));
  Index steps = 0;
  // Returns whether it ran out of steps with some still allowed.
  const auto run_smo = [&](Index wanted) {
    const Index allowed = std::min(wanted, max_steps - steps);
    const Index taken =
        compute::routines<T>().smo({block, stride, size, problem.lower.data(), problem.upper.data(),
                                    problem.beta.data(), problem.gradient.data(), scratch.data()},
                                   tolerance, allowed);
    steps += taken;
    return taken == allowed && steps < max_steps;
  };

  constexpr int kRounds = 3;
  for (int round = 0; round < kRounds; ++round) {
    const Index first = 100 + 2 * size;
    if (!run_smo(first)) break;
    const auto free = double(free_variables(problem).size());
    const auto newton = Index(free * free * (0.15 * free + 20) / step_cycles);
    if (newton > first && !run_smo(newton - first)) break;
    take_newton_steps(block, stride, free_variables(problem), problem, monitor);
  }
  return steps;
}

template Index solve_subproblem(const float*, Subproblem&, double, Index, Monitor&);
template Index solve_subproblem(const double*, Subproblem&, double, Index, Monitor&);

}  // namespace ldfcore
