#include "core/context.h"

#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <utility>

#include "core/check.h"

#if defined(__linux__)
#include <sched.h>
#endif

namespace ldfcore {
namespace {

using Clock = std::chrono::steady_clock;

/// Waking a sleeping thread takes about as long as a solver's short parallel steps, so waiting
/// threads first poll for this long, yielding the core to anything else that can use it.
template <class Condition>
bool poll_briefly(const Condition& holds) {
  const auto until = Clock::now() + std::chrono::microseconds(400);
  while (!holds()) {
    if (Clock::now() > until) return false;
    std::this_thread::yield();
  }
  return true;
}

/// One parallel_for. The caller waits for tasks, never for helpers, so a helper that the system is
/// slow to schedule delays nothing.
class Job {
 public:
  Job(Index count, int workers, const std::function<void(Index, int)>& task, Monitor& monitor)
      : count_(count), workers_(workers), task_(task), monitor_(monitor), unfinished_(count) {}

  void help() {
    const int worker = next_worker_++;
    if (worker < workers_) work(worker);
  }

  void run_to_end() {
    work(0);
    const auto finished = [&] { return unfinished_ == 0; };
    while (!poll_briefly(finished)) {
      guarded([&] { monitor_.checkpoint(); });
      std::unique_lock lock(mutex_);
      done_.wait_for(lock, std::chrono::milliseconds(10), finished);
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void work(int worker) {
    for (Index index = next_++; index < count_; index = next_++) {
      if (!failed_) {
        guarded([&] {
          monitor_.checkpoint();
          task_(index, worker);
        });
      }
      if (--unfinished_ == 0 && worker != 0) {
        const std::scoped_lock lock(mutex_);
        done_.notify_one();
      }
    }
  }

  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
      monitor_.cancel();
    }
  }

  const Index count_;
  const int workers_;
  const std::function<void(Index, int)>& task_;
  Monitor& monitor_;
  std::atomic<Index> next_ = 0;
  std::atomic<Index> unfinished_;
  std::atomic<int> next_worker_ = 1;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable done_;
};

}  // namespace

/// Helpers on Eigen's pool. Each stays briefly after a job, in case another follows.
class Context::Team {
 public:
  explicit Team(int helpers) : pool_(helpers, /*allow_spinning=*/false) {}
  ~Team() { closing_ = true; }

  void offer(const std::shared_ptr<Job>& job, int helpers) {
    {
      const std::scoped_lock lock(mutex_);
      job_ = job;
      ++generation_;
    }
    for (int missing = helpers - awake_; missing > 0; --missing) {
      ++awake_;
      pool_.Schedule([this] { serve(); });
    }
  }

 private:
  void serve() {
    std::int64_t seen = 0;
    while (!closing_) {
      if (!poll_briefly([&] { return generation_ != seen || closing_; })) {
        // Look once more after signing off: an offer may just have counted on this helper.
        --awake_;
        if (generation_ == seen) return;
        ++awake_;
      }
      std::unique_lock lock(mutex_);
      const std::shared_ptr<Job> job = job_;
      seen = generation_;
      lock.unlock();
      job->help();
    }
  }

  std::mutex mutex_;
  std::shared_ptr<Job> job_;
  std::atomic<std::int64_t> generation_ = 0;
  std::atomic<int> awake_ = 0;
  std::atomic<bool> closing_ = false;
  Eigen::ThreadPool pool_;  // Last, so that its threads end before the rest is destroyed.
};

int default_threads() {
#if defined(__linux__)
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  int threads = known ? CPU_COUNT(&allowed) : int(std::thread::hardware_concurrency());
#else
  int threads = int(std::thread::hardware_concurrency());
#endif
  if (const char* variable = std::getenv("OMP_NUM_THREADS")) {
    const long cap = std::strtol(variable, nullptr, 10);
    if (cap > 0 && cap < threads) threads = int(cap);
  }
  return std::max(threads, 1);
}

Context::Context(const RunOptions& options, std::optional<double> time_limit)
    : monitor_(options.progress, time_limit),
      threads_(std::min(options.threads ? *options.threads : default_threads(), kMaxThreads)) {
  require(threads_ > 0, "threads is ", threads_, "; it must be at least 1");
}

Context::Context(const IterativeOptions& options) : Context(options, options.time_limit) {
  const std::int64_t limit = options.max_iterations.value_or(0);
  require(limit >= 0, "max_iterations is ", limit, "; it must not be negative");
}

Context::~Context() = default;

void Context::parallel_for(Index count, double cycles, const std::function<void(Index, int)>& task,
                           int max_workers) {
  constexpr double kCyclesPerWorker = 3e4;
  constexpr double kCyclesToStartWorker = 4e5;
  const int wanted = int(std::min(
      {double(std::min(workers(), max_workers)), double(count), cycles / kCyclesPerWorker}));
  // Threads start once the work that they could have shared has cost as much as starting them.
  if (wanted > 1 && !team_) {
    serial_cycles_ += cycles;
    if (serial_cycles_ > kCyclesToStartWorker * threads_)
      team_ = std::make_unique<Team>(threads_ - 1);
  }
  if (wanted <= 1 || !team_) {
    for (Index index = 0; index < count; ++index) {
      if (index > 0) monitor_.checkpoint();
      task(index, 0);
    }
    return;
  }
  const auto job = std::make_shared<Job>(count, wanted, task, monitor_);
  const std::unique_ptr<bool, void (*)(bool*)> leave(&in_parallel_, [](bool* in) { *in = false; });
  in_parallel_ = true;
  team_->offer(job, wanted - 1);
  job->run_to_end();
}

}  // namespace ldfcore
