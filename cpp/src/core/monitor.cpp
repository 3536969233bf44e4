#include "core/monitor.h"

#include <algorithm>
#include <utility>

#include "core/check.h"

namespace ldfcore {

const char* to_string(Status status) {
  constexpr const char* kNames[] = {"converged", "iteration_limit", "time_limit", "stalled"};
  return kNames[static_cast<int>(status)];
}

Monitor::Monitor(std::function<bool(const Progress&)> callback, std::optional<double> time_limit)
    : callback_(std::move(callback)), time_limit_(time_limit) {
  if (time_limit) require(*time_limit > 0, "time_limit is ", *time_limit, "; it must be positive");
}

double Monitor::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Monitor::checkpoint() {
  constexpr double kCallbackSeconds = 0.05;
  if (callback_ && !cancelled_ && std::this_thread::get_id() == caller_) {
    const double now = seconds();
    if (now - last_callback_ >= kCallbackSeconds) {
      last_callback_ = now;
      if (!callback_({std::min(1.0, double(finished_ticks_) / kTicks), now})) cancel();
    }
  }
  if (cancelled_) throw Cancelled();
}

void Monitor::advance(double share) { finished_ticks_ += std::int64_t(share * kTicks); }

void ProgressShare::report(double fraction) {
  if (!(fraction > fraction_)) return;
  fraction = std::min(fraction, 1.0);
  monitor_.advance(share_ * (fraction - fraction_));
  fraction_ = fraction;
}

void ProgressShare::report_residual(double residual, double target) {
  if (first_residual_ == 0 && std::isfinite(residual)) first_residual_ = residual;
  if (first_residual_ > target) {
    report(std::log(first_residual_ / residual) / std::log(first_residual_ / target));
  }
}

}  // namespace ldfcore
