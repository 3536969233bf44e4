// A few columns far larger than the rest make all rows look alike to coordinate descent. It then
// works on a copy with those columns scaled down, and a proximal term makes up for the scaling.
#pragma once

#include <optional>

#include "core/design.h"
#include "core/targets.h"

namespace ldfcore {

struct DampedDesign {
  /// With no column damped.
  DampedDesign(const Design& design, const Targets& targets, Context& context);
  /// Absent if no column stands out.
  static std::optional<DampedDesign> of(const Design& design, const Targets& targets, double cost,
                                        Context& context);

  Design x;
  Vector squared_norms;  // Of the present rows.
  std::vector<Index> columns = {};
  Vector factors = {};  // What those columns were multiplied by.
};

}  // namespace ldfcore
