// Answers questions from the rows at hand.
#pragma once

#include "core/targets.h"
#include "shards/messages.h"

namespace ldfcore {

class Shard {
 public:
  /// Kernel values take at most `cache_bytes`. If all fit, they are kept between questions, which
  /// must then have the same landmarks.
  Shard(const MatrixView& x, const std::vector<int>& labels, const FitOptions& options,
        double cache_bytes, Context& context)
      : x_(x), labels_(labels), options_(options), cache_bytes_(cache_bytes), context_(context) {}

  Answer answer(const Question& question);

 private:
  Answer survey(const Question& question, const Targets& targets) const;
  Answer hinge(const Question& question, const Targets& targets);

  Input x_;
  const std::vector<int>& labels_;
  const FitOptions& options_;
  double cache_bytes_;
  Context& context_;
  Buffer<double> features_;
  bool holds_all_features_ = false;
};

}  // namespace ldfcore
