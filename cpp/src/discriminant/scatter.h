// Scatter for the library's own methods, which have checked their input already.
#pragma once

#include "core/design.h"
#include "core/targets.h"
#include "ldfcore/scatter.h"

namespace ldfcore {

/// Checks that x is finite as it goes.
Scatter compute_scatter(const Input& x, const Targets& targets, Context& context);

void check_scatter(const Scatter& scatter, Index least_classes);

/// The mean of all rows.
Vector grand_mean(const Scatter& scatter);

}  // namespace ldfcore
