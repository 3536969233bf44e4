// The perceptron: add each misclassified row to the weights until none is left.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ldfcore/linear_model.h"

namespace ldfcore {

enum class PerceptronRule : std::uint8_t {
  single,  ///< Corrects after each row.
  batch,   ///< Adds all the mistakes of a pass at once.
};

enum class Multiclass : std::uint8_t {
  machine,  ///< Kesler's update: raise the true class and lower its best rival.
  one_vs_rest,
};

/// Where training stands, so that it can go on with other rows.
struct PerceptronState {
  /// Ascending. Set only this to begin with classes that the first rows lack.
  std::vector<int> classes;
  /// Subtracted from columns that lie far from zero for their spread; empty if none does.
  std::vector<double> centre;
  /// For each hyperplane, its weights on centred rows and then its bias.
  Matrix weights;
  /// For averaging: the sum of each correction times the rows seen before it.
  Matrix timed_corrections;
  double rows_seen = 0;
};

struct PerceptronOptions : IterativeOptions {
  PerceptronRule rule = PerceptronRule::single;
  Multiclass multiclass = Multiclass::machine;
  /// A row is corrected while its class leads by at most this.
  double margin = 0;
  double rate = 1;
  /// Returns the average of the weights over all rows seen.
  bool average = false;
  bool shuffle = true;
  std::uint64_t seed = 0;
  ClassWeight class_weight;
  /// Continues from here. The model is then the last one, not the best seen.
  std::optional<PerceptronState> resume;
};

struct PerceptronSummary : Summary {
  /// True if the model leads on every row. Failing to get there proves nothing, so never false.
  std::optional<bool> separable;
  /// The weight of the rows that the model gets wrong or leaves within the margin.
  double errors = 0;
  /// The corrections made.
  double mistakes = 0;
  /// After each pass, sum_i weight_i max(0, margin - lead_i).
  std::vector<double> history;
  PerceptronState state;
};

/// An iteration is a pass over the rows, and the default limit is 1000. At the limit the model is
/// the one with the fewest errors after any pass.
Fit<LinearModel, PerceptronSummary> fit_perceptron(const MatrixView& x,
                                                   const std::vector<int>& labels,
                                                   const PerceptronOptions& options = {});

}  // namespace ldfcore
