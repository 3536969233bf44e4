// What every fit shares: its options, its summary and its exceptions.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

namespace ldfcore {

enum class Status : std::uint8_t {
  converged,
  iteration_limit,
  time_limit,
  stalled,  ///< Rounding or conditioning keeps the solver from reaching its tolerance.
};

const char* to_string(Status status);

struct Progress {
  double fraction = 0;  ///< An estimate in [0, 1] that never falls.
  double seconds = 0;
};

/// How any call runs.
struct RunOptions {
  /// Unset means default_threads(). Results do not depend on it.
  std::optional<int> threads;
  /// Called on the calling thread about every 50 ms. Returning false throws Cancelled.
  std::function<bool(const Progress&)> progress;
};

struct FitOptions : RunOptions {
  /// One weight a row, or empty. Weight 0 means that the row is absent, weight k means k copies.
  std::vector<double> sample_weight;
};

/// Multiplies the weight of each row by a factor that depends on its class.
struct ClassWeight {
  /// Gives every class the same total weight.
  bool balanced = false;
  /// Factors by label; labels left out have the factor 1.
  std::map<int, double> factors;
};

struct IterativeOptions : FitOptions {
  /// For each two-class problem. Unset means the method's own limit.
  std::optional<std::int64_t> max_iterations;
  /// Seconds for the whole fit, which then returns its best model so far.
  std::optional<double> time_limit;
};

struct Summary {
  Status status = Status::converged;
  std::int64_t iterations = 0;
  double seconds = 0;
};

template <class Model, class ModelSummary = Summary>
struct Fit {
  Model model;
  ModelSummary summary;
};

/// A hard margin was asked of classes that no surface of the model separates.
class NotSeparableError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The progress callback returned false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled by the progress callback") {}
};

/// The cores that this process may use, within OMP_NUM_THREADS.
int default_threads();

}  // namespace ldfcore
