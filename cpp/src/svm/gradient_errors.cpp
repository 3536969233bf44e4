#include "svm/gradient_errors.h"

#include <algorithm>

namespace ldfcore {

Measures GradientErrors::measure() const {
  Measures m;
  for (Index k = 0; k < v_.size(); ++k) {
    if (v_.beta[k] == 0) continue;
    const double square = scale(k) * scale(k);
    m.scaled_squares += v_.beta[k] * v_.beta[k] * square;
    m.free += Index(v_.is_free(k));
    m.free_scale += v_.is_free(k) ? square : 0;
  }
  m.free_scale = std::sqrt(m.free_scale / double(std::max<Index>(m.free, 1)));
  return m;
}

// A kernel value is off by the same amount each time, so its errors follow the net change; those of
// the sums follow the path.
void GradientErrors::add(double rounding, double net_change, double path) {
  const double per_value = 4 + std::sqrt(data_.rows->format.row_size());
  map(per_scale_).array() += rounding * (per_value * net_change + path);
}

// The gradients of settled support vectors enter the objective alone. They are recomputed too if
// that is cheap or their errors would show, and otherwise for the few multipliers far above the
// rest.
double GradientErrors::least_heavy_multiplier(double tolerance, double entries) const {
  double sum = 0, count = 0;
  for (const double beta : v_.beta) sum += std::abs(beta), count += double(beta != 0);
  const bool noisy = kRounding<float> * measure().scaled_squares > 0.02 * tolerance * sum;
  return noisy || tolerance < 5e-4 || 20 * count * count < entries ? 0 : 8 * sum / count;
}

double GradientErrors::verify(KernelMatrix<double>& matrix, const std::vector<double>& linear,
                              double tolerance, double entries, Context& context) {
  const double heavy = least_heavy_multiplier(tolerance, entries);
  while (true) {
    const Extremes extremes = v_.extremes(v_.size());
    const Extremes both_sides = {std::max(extremes.highest, extremes.middle()),
                                 std::min(extremes.lowest, extremes.middle())};
    std::vector<Index> doubtful;
    std::vector<RowId> rows;
    std::vector<double> fresh;
    for (Index k = 0; k < v_.size(); ++k) {
      const bool matters = !v_.is_settled(k, both_sides, error(k)) || std::abs(v_.beta[k]) > heavy;
      if (!matters || error(k) <= 1e-3 * tolerance) continue;
      doubtful.push_back(k);
      rows.push_back(v_.row[k]);
      fresh.push_back(linear[v_.origin[k]]);
    }
    if (doubtful.empty()) return extremes.violation();
    matrix.subtract(rows, v_.row, v_.beta, fresh.data(), context);
    for (Index d = 0; d < length(doubtful); ++d) {
      v_.gradient[doubtful[d]] = fresh[d];
      per_scale_[v_.origin[doubtful[d]]] = 0;
    }
  }
}

}  // namespace ldfcore
