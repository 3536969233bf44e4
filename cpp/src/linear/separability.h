// Runs a search for each hyperplane, and checks what it finds on the caller's rows.
#pragma once

#include "linear/separation.h"

namespace ldfcore {

struct SeparationFit {
  LinearModel model;
  Summary summary;
  Verdict verdict;
  Matrix margins;  // y_i g(x_i) by hyperplane and input row; 1 for absent rows.
  double gap = 0;
  std::vector<double> history;
};

struct SeparationPlan {
  std::function<Separation(Separator&)> search;
  std::optional<std::int64_t> max_iterations = {};
  bool must_factorise = false;
  bool has_bias = true;
};

SeparationFit separate(const Input& x, const Targets& targets, const SeparationPlan& plan,
                       Context& context);

}  // namespace ldfcore
