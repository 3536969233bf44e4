// One side against the other: the three searches for a separating hyperplane or a certificate.
#pragma once

#include <functional>
#include <vector>

#include "ldfcore/separability.h"
#include "linear/halfspaces.h"

namespace ldfcore {

struct Separation {
  Vector a;
  bool separated = false;  // Then the least margin is 1.
  Array certificate;       // Empty unless it holds.
  bool converged = false;
  double gap = 0;
  std::vector<double> history;
};

class Separator {
 public:
  /// `holds` says whether weights that sum to 1 on each side are a certificate for the caller's
  /// rows.
  Separator(const Halfspaces& problem, bool factorise, std::function<bool(const Array&)> holds,
            Budget& budget, ProgressShare& progress, Context& context)
      : problem_(problem),
        factorise_(factorise),
        holds_(std::move(holds)),
        budget_(budget),
        progress_(progress),
        context_(context) {}

  /// What Newton's method cannot decide goes to the LP.
  Separation ho_kashyap_newton(double tolerance);
  Separation ho_kashyap_classic(double rate, double tolerance);
  /// Needs `factorise`.
  Separation least_slack(double tolerance);

 private:
  Separation least_slack_from(double start_size, double tolerance);
  bool accept_hyperplane(const Vector& a, const Array& margins, Separation& out) const;
  bool accept_certificate(Array alpha, Separation& out) const;
  double criterion(const Array& margins) const {
    return (problem_.cost * (1 - margins).max(0.0).square()).sum();
  }

  const Halfspaces& problem_;
  bool factorise_;
  std::function<bool(const Array&)> holds_;
  Budget& budget_;
  ProgressShare& progress_;
  Context& context_;
};

}  // namespace ldfcore
