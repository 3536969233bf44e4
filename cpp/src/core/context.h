// The threads of one call. They start when first needed and end with the call, so a fork never
// inherits them.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "core/monitor.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

class Context {
 public:
  static constexpr int kMaxThreads = 1024;

  explicit Context(const RunOptions& options, std::optional<double> time_limit = {});
  explicit Context(const IterativeOptions& options);
  ~Context();

  Monitor& monitor() { return monitor_; }
  /// How many workers a parallel_for started now could use: 1 inside another parallel_for.
  int workers() const { return in_parallel_ ? 1 : threads_; }

  /// Runs task(index, worker) for 0 <= index < count, lowest first, with worker < workers().
  /// `cycles` estimates the whole job, which stays on this thread if it is small. The first
  /// exception stops the other tasks and is rethrown here.
  void parallel_for(Index count, double cycles, const std::function<void(Index, int)>& task,
                    int max_workers = kMaxThreads);

  /// Runs task(begin, end, worker) on ranges that cover [0, count). They depend on the arguments
  /// alone, and all but the last hold a multiple of `multiple` items.
  template <class Task>
  void parallel_ranges(Index count, double cycles_each, Index multiple, const Task& task) {
    constexpr double kTaskCycles = 4e4;
    const Index size = multiple * (1 + Index(kTaskCycles / (1 + cycles_each * double(multiple))));
    parallel_for((count + size - 1) / size, cycles_each * double(count), [&](Index k, int worker) {
      task(k * size, std::min(count, (k + 1) * size), worker);
    });
  }

 private:
  class Team;

  Monitor monitor_;
  int threads_;
  bool in_parallel_ = false;
  double serial_cycles_ = 0;
  std::unique_ptr<Team> team_;
};

}  // namespace ldfcore
