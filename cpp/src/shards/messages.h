// What a fit on shards asks, and what the shards answer. Answers add up.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "ldfcore/kernel.h"
#include "ldfcore/scatter.h"

namespace ldfcore {

enum class Topic : std::uint8_t { scatter, ledoit_wolf, survey, hinge };

struct Question {
  Topic topic = Topic::scatter;
  /// Class weights by label.
  std::map<int, double> factors;
  /// ledoit_wolf: of all rows.
  Scatter scatter;
  /// survey: how many landmarks to draw.
  Index landmark_count = 0;
  std::uint64_t seed = 0;
  /// hinge: the features are the columns, or the kernel values if there are landmarks, less
  /// `centre`.
  Kernel kernel;
  Samples landmarks;
  std::vector<double> centre;
  /// hinge: one a = (w, bias) a row, and the label that each is positive for.
  Matrix points;
  std::vector<int> positives;
  /// hinge: only every so-manyth row counts, with so many times its weight.
  Index stride = 1;
};

/// The rows of least hash are a random sample that depends on neither order, shards nor repeats.
struct Landmark {
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

/// Sums over the rows inside the margin, with s = 1 - Ya and each term times the row's weight.
struct HingeSums {
  Matrix normal;                        // Y'Y
  Matrix pulls;                         // Y's, for the negative and the positive side
  std::vector<double> losses = {0, 0};  // s's, likewise
};

struct Answer {
  Scatter scatter;
  double moment = 0;
  /// survey: the weight of each class, the number of rows, and each column's mean and squared
  /// deviations.
  std::map<int, double> class_totals;
  Index rows = 0;
  std::vector<double> means;
  std::vector<double> squares;
  Index landmark_count = 0;
  std::map<std::uint64_t, Landmark> landmarks;
  std::vector<HingeSums> hinges;
};

using Ask = std::function<Answer(const Question&)>;

void add_answer(Answer& total, Answer other);
double total_weight(const Answer& survey);

std::string encode(const Question& question);
std::string encode(const Answer& answer);
Question decode_question(const std::string& bytes);
Answer decode_answer(const std::string& bytes);

}  // namespace ldfcore
