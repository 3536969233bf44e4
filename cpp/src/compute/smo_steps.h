// SMO on a small dense block, with the second-order selection of Fan, Chen and Lin (2005).
#pragma once

#include "compute/packet.h"

namespace ldfcore::compute {
namespace {

/// Finds an argmax with one max instruction a packet, by writing each score's position into its
/// lowest bits. Scores lose 11 bits, which cannot matter for choosing a pair.
template <class T>
class ArgMax {
  using S = Simd<T>;
  using Packet = typename S::Packet;
  using Bits = typename S::Bits;
  static constexpr Bits kPositionBits = kMaxSmoSize - 1;

 public:
  static constexpr T kHuge = S::kSingle ? T(1e36) : T(1e300);
  static T tag(Index position) { return S::from_bits(Bits(position)); }

  EIGEN_ALWAYS_INLINE void offer(const Packet& scores, const Packet& tags) {
    const Packet kept = Eigen::internal::pand(scores, S::all(S::from_bits(~kPositionBits)));
    best_ = pmax(best_, Eigen::internal::por(kept, tags));
  }
  EIGEN_ALWAYS_INLINE Index position() const {
    return Index(S::to_bits(Eigen::internal::predux_max(best_)) & kPositionBits);
  }

 private:
  Packet best_ = S::all(-4 * kHuge);
};

template <class T>
Index smo(const SmoBlock<T>& block, double tolerance, Index max_steps) {
  using S = Simd<T>;
  constexpr T kHuge = ArgMax<T>::kHuge;
  // Added in place of zero, so that no score is subnormal.
  constexpr T kTiny = S::kSingle ? T(1e-30) : T(1e-100);
  constexpr T kEpsilon = S::kSingle ? T(1.2e-7) : T(2.3e-16);
  const Index stride = block.stride;
  double* const beta = block.beta;
  T* const gradient = block.scratch;
  T* const diagonal = gradient + stride;
  T* const rise_bar = diagonal + stride;  // -kHuge where beta cannot rise.
  T* const fall_bar = rise_bar + stride;  // +kHuge where beta cannot fall.
  T* const tags = fall_bar + stride;
  const auto set_bars = [&](Index k) {
    rise_bar[k] = beta[k] < block.upper[k] ? kTiny : -kHuge;
    fall_bar[k] = beta[k] > block.lower[k] ? 0 : kHuge;
  };

  T least_curvature = kTiny;
  for (Index k = 0; k < stride; ++k) {
    tags[k] = ArgMax<T>::tag(k);
    gradient[k] = diagonal[k] = 0;
    rise_bar[k] = -kHuge;
    fall_bar[k] = kHuge;
    if (k >= block.size) continue;
    gradient[k] = T(block.gradient[k]);
    diagonal[k] = block.kernel[k * stride + k];
    if (kEpsilon * diagonal[k] > least_curvature) least_curvature = kEpsilon * diagonal[k];
    set_bars(k);
  }

  const T* row_i = block.kernel;
  const T* row_j = block.kernel;
  double step = 0;
  Index steps = 0;
  for (;; ++steps) {
    // Apply the last step, and find the i that most wants to rise.
    ArgMax<T> riser;
    auto lowest = S::all(kHuge);
    const auto minus_step = S::all(T(-step));
    for (Index k = 0; k < stride; k += S::kLanes) {
      const auto g =
          pmadd(minus_step, psub(S::load(row_i + k), S::load(row_j + k)), S::load(gradient + k));
      S::store(gradient + k, g);
      riser.offer(padd(g, S::load(rise_bar + k)), S::load(tags + k));
      lowest = pmin(lowest, padd(g, S::load(fall_bar + k)));
    }
    const Index i = riser.position();
    const T violation = gradient[i] + rise_bar[i] - Eigen::internal::predux_min(lowest);
    if (!(violation > tolerance) || steps == max_steps) break;

    // Its partner j gives the largest gain, slope^2 / curvature.
    row_i = block.kernel + i * stride;
    ArgMax<T> faller;
    const auto gradient_i = S::all(gradient[i]), diagonal_i = S::all(diagonal[i]);
    for (Index k = 0; k < stride; k += S::kLanes) {
      const auto g = padd(S::load(gradient + k), S::load(fall_bar + k));
      const auto slope = pmax(psub(gradient_i, g), S::all(0));
      const auto curvature =
          pmadd(S::all(-2), S::load(row_i + k), padd(diagonal_i, S::load(diagonal + k)));
      const auto gain = pdiv(pmul(slope, slope), pmax(curvature, S::all(least_curvature)));
      faller.offer(pmin(gain, S::all(kHuge)), S::load(tags + k));
    }
    const Index j = faller.position();
    const double slope = double(gradient[i]) - gradient[j] - fall_bar[j];
    if (!(slope > 0)) break;
    row_j = block.kernel + j * stride;

    const double both = double(diagonal[i]) + diagonal[j];
    const double rounding = kEpsilon * (both < 0 ? -both : both) + kTiny;
    const double curvature = both - 2.0 * row_i[j];
    const double room_i = block.upper[i] - beta[i], room_j = beta[j] - block.lower[j];
    const double room = room_i < room_j ? room_i : room_j;
    step = slope / (curvature > rounding ? curvature : rounding);
    if (step > room) step = room;
    beta[i] = step == room_i ? block.upper[i] : beta[i] + step;
    beta[j] = step == room_j ? block.lower[j] : beta[j] - step;
    set_bars(i);
    set_bars(j);
  }
  for (Index k = 0; k < block.size; ++k) block.gradient[k] = gradient[k];
  return steps;
}

}  // namespace
}  // namespace ldfcore::compute
