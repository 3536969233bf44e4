#include "shards/messages.h"

#include "core/algebra.h"
#include "io/archive.h"

namespace ldfcore {

template <class Archive>
void fields(Archive& archive, Scatter& s) {
  archive(s.classes, s.counts, s.means, s.within);
}
template <class Archive>
void fields(Archive& archive, Landmark& l) {
  archive(l.columns, l.values);
}
template <class Archive>
void fields(Archive& archive, HingeSums& h) {
  archive(h.normal, h.pulls, h.losses);
}

template <class Archive>
void fields(Archive& archive, Question& q) {
  archive(q.topic, q.factors, q.scatter, q.landmark_count, q.seed, q.kernel, q.landmarks, q.centre,
          q.points, q.positives, q.stride);
}

template <class Archive>
void fields(Archive& archive, Answer& a) {
  archive(a.scatter, a.moment, a.class_totals, a.rows, a.means, a.squares, a.landmark_count,
          a.landmarks, a.hinges);
}

namespace {

template <class Message>
std::string to_message(const Message& message) {
  Writer writer;
  writer(message);
  return std::move(writer.bytes);
}

void add_survey(Answer& total, Answer& other) {
  if (other.rows == 0) return;
  if (total.rows == 0)
    total.means.resize(other.means.size()), total.squares.resize(other.means.size());
  require(total.means.size() == other.means.size(),
          "the shards differ in their number of features");
  const double before = total_weight(total),
               share = total_weight(other) / (before + total_weight(other));
  const Vector gap = map(other.means) - map(total.means);
  map(total.squares) += map(other.squares) + before * share * gap.cwiseAbs2();
  map(total.means) += share * gap;
  total.rows += other.rows;
  for (const auto& [label, weight] : other.class_totals) total.class_totals[label] += weight;
  total.landmark_count = other.landmark_count;
  total.landmarks.merge(other.landmarks);
  while (length(total.landmarks) > total.landmark_count)
    total.landmarks.erase(std::prev(total.landmarks.end()));
}

}  // namespace

double total_weight(const Answer& survey) {
  double total = 0;
  for (const auto& entry : survey.class_totals) total += entry.second;
  return total;
}

void add_answer(Answer& total, Answer other) {
  total.scatter = merge(total.scatter, other.scatter);
  total.moment += other.moment;
  add_survey(total, other);
  if (total.hinges.empty()) return total.hinges.swap(other.hinges);
  for (Index h = 0; h < length(other.hinges); ++h) {
    HingeSums& sums = total.hinges.at(h);
    require(sums.normal.rows == other.hinges[h].normal.rows,
            "the answers are to different questions");
    map(sums.normal) += map(other.hinges[h].normal);
    map(sums.pulls) += map(other.hinges[h].pulls);
    map(sums.losses) += map(other.hinges[h].losses);
  }
}

std::string encode(const Question& question) { return to_message(question); }
std::string encode(const Answer& answer) { return to_message(answer); }
Question decode_question(const std::string& bytes) { return Reader(bytes).next<Question>(); }
Answer decode_answer(const std::string& bytes) { return Reader(bytes).next<Answer>(); }

}  // namespace ldfcore
