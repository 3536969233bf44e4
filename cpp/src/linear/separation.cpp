#include "linear/separation.h"

#include "linear/interior_point.h"
#include "linear/newton.h"

namespace ldfcore {

bool Separator::accept_hyperplane(const Vector& a, const Array& margins, Separation& out) const {
  // Scaling up a barely positive margin would give huge weights, and another step will do better.
  if (!(margins.minCoeff() > 1e-3)) return false;
  const double least = problem_.margins(a, context_).minCoeff();
  if (!(least > 0)) return false;
  out.a = a / least;
  out.separated = out.converged = true;
  out.gap = 0;
  return true;
}

// Gordan's theorem: no a has Ya > 0 exactly when some alpha >= 0 has Y'alpha = 0. An alpha that
// nearly does is projected there in its own metric, alpha *= 1 - Yu, which keeps its zeros.
bool Separator::accept_certificate(Array alpha, Separation& out) const {
  const Array positive = (problem_.y + 1) / 2;
  NormalSystem system(problem_, factorise_, context_);
  for (int round = 0;; ++round) {
    alpha *= (alpha > 1e-13 * alpha.maxCoeff()).cast<double>();
    const double on_positive = (alpha * positive).sum(),
                 on_negative = (alpha * (1 - positive)).sum();
    if (!(on_positive > 0 && on_negative > 0)) return false;
    alpha *= positive / on_positive + (1 - positive) / on_negative;
    if (holds_(alpha)) break;
    if (round == 3) return false;
    system.set(alpha, 1, 0);
    alpha *= (1 - problem_.margins(system.solve(problem_.combine(alpha, context_), 1e-6), context_))
                 .max(0.0);
  }
  out.certificate = std::move(alpha);
  return true;
}

Separation Separator::ho_kashyap_newton(double tolerance) {
  constexpr int kMaxSteps = 500;
  Separation out;
  Newton newton(problem_, Vector::Zero(problem_.dimension()), 0, factorise_, context_);
  newton.set_loss(Array::Zero(problem_.size()), 2, kInfinity);
  for (int steps = 0, attempts = 0; steps < kMaxSteps && attempts < 4 && budget_.take(); ++steps) {
    const double gain = newton.step();
    const bool separated = accept_hyperplane(newton.a(), newton.margins(), out);
    out.history.push_back(separated ? 0 : criterion(newton.margins()));
    if (separated) return out;
    progress_.report_residual(gain / out.history.back(), tolerance);
    if (gain > tolerance * out.history.back()) continue;
    // At the minimum the gradient Y'alpha vanishes, so the residuals are a certificate.
    out.converged = accept_certificate(newton.alpha(), out);
    if (out.converged) break;
    attempts += int(gain <= 1e-9 * out.history.back());
  }
  out.a = newton.a();
  if (out.converged || budget_.exhausted() || !factorise_) return out;

  Separation decided = least_slack(1e-9);
  if (decided.separated) out.a = std::move(decided.a), out.history.push_back(0);
  out.separated = decided.separated;
  out.certificate = std::move(decided.certificate);
  out.converged = out.separated || out.certificate.size() > 0;
  return out;
}

Separation Separator::ho_kashyap_classic(double rate, double tolerance) {
  Separation out;
  out.a = Vector::Zero(problem_.dimension());
  NormalSystem system(problem_, factorise_, context_);
  system.set(problem_.cost, 1, 0);
  Array b = Array::Ones(problem_.size()), z = Array::Zero(problem_.size());
  double previous = kInfinity;
  for (std::int64_t next_attempt = 0; budget_.take();) {
    // a = pinv(Y) b, written as a correction so that rounding does not build up.
    out.a += system.solve(problem_.combine(problem_.cost * (b - z), context_), 1e-6);
    z = problem_.margins(out.a, context_);
    const bool separated = accept_hyperplane(out.a, z, out);
    const double value = (problem_.cost * (z - b).square()).sum();
    out.history.push_back(separated ? 0 : value);
    if (separated) return out;
    progress_.report_residual((previous - value) / value, tolerance);
    if (previous - value <= tolerance * value && budget_.used() >= next_attempt) {
      out.converged = accept_certificate(problem_.cost * (b - z).max(0.0), out);
      if (out.converged) break;
      next_attempt = 2 * budget_.used();
    }
    previous = value;
    b += 2 * rate * (z - b).max(0.0);
  }
  return out;
}

Separation Separator::least_slack(double tolerance) {
  // A sliver between the classes makes the solution huge, and a small start then jams.
  Separation out = least_slack_from(1, tolerance);
  for (const double start_size : {1e6, 1e10}) {
    if (out.converged || budget_.exhausted()) break;
    Separation again = least_slack_from(start_size, tolerance);
    if (again.converged || again.gap < out.gap) out = std::move(again);
  }
  return out;
}

Separation Separator::least_slack_from(double start_size, double tolerance) {
  constexpr int kMaxSteps = 500;
  InteriorPoint solver(problem_, 0, context_, start_size);
  Separation out;
  out.a = solver.a();
  out.gap = 1;
  double best = solver.primal();
  for (int steps = 0, attempts = 0;
       steps < kMaxSteps && attempts < 8 && budget_.take() && solver.step(); ++steps) {
    if (accept_hyperplane(solver.a(), solver.margins(), out)) return out;
    if (solver.primal() < best) best = solver.primal(), out.a = solver.a();
    const double distance = solver.complementarity() / best;
    progress_.report_residual(distance, tolerance);
    // The dual objective is sum(alpha), given that Y'alpha = 0, which the certificate confirms.
    out.gap = std::min(1.0, std::max(distance, std::abs(best - solver.alpha().sum()) / best));
    if (distance > tolerance) continue;
    const bool certified = accept_certificate(solver.alpha(), out);
    out.converged = certified && out.gap <= tolerance;
    if (out.converged) break;
    attempts += int(distance < 1e-9);
  }
  if (out.certificate.size() == 0 && !budget_.exhausted()) accept_certificate(solver.alpha(), out);
  return out;
}

}  // namespace ldfcore
