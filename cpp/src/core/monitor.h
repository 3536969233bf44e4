// The clock, the progress callback and cancellation of one call.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "ldfcore/fit.h"

namespace ldfcore {

class Monitor {
 public:
  Monitor(std::function<bool(const Progress&)> callback, std::optional<double> time_limit);

  double seconds() const;
  bool out_of_time() const { return time_limit_ && seconds() >= *time_limit_; }

  /// Throws Cancelled once the call is cancelled. On the calling thread it also runs the callback
  /// when that is due. Any thread may call it, and long loops must, every few milliseconds.
  void checkpoint();
  void cancel() { cancelled_ = true; }
  /// Adds to the finished share of the call.
  void advance(double share);

 private:
  static constexpr double kTicks = 1e15;

  std::function<bool(const Progress&)> callback_;
  std::optional<double> time_limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::thread::id caller_ = std::this_thread::get_id();
  double last_callback_ = 0;
  std::atomic<std::int64_t> finished_ticks_ = 0;
  std::atomic<bool> cancelled_ = false;
};

/// One solver's share of a call's progress, which is complete when the solver goes away.
class ProgressShare {
 public:
  ProgressShare(Monitor& monitor, double share) : monitor_(monitor), share_(share) {}
  ProgressShare(const ProgressShare&) = delete;
  ProgressShare& operator=(const ProgressShare&) = delete;
  ~ProgressShare() { report(1); }

  /// Records the finished fraction of this share.
  void report(double fraction);
  /// The same for a residual that must fall from its first value to `target`, on a log scale.
  void report_residual(double residual, double target);

 private:
  Monitor& monitor_;
  double share_;
  double fraction_ = 0;
  double first_residual_ = 0;
};

}  // namespace ldfcore
