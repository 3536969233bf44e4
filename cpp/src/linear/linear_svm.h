// The linear SVM for the library's own methods, which have checked their input already.
#pragma once

#include "core/input.h"
#include "core/targets.h"
#include "ldfcore/linear_svm.h"

namespace ldfcore {

void check_linear_svm_options(const LinearSvmOptions& options);

/// Reads the weights from `targets`, not from `options`. Its progress counts for `share` of the
/// call.
Fit<LinearModel, LinearSvmSummary> solve_linear_svm(const Input& x, const Targets& targets,
                                                    const LinearSvmOptions& options, double share,
                                                    Context& context);

}  // namespace ldfcore
