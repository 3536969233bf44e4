// The pairwise values of a trained SVM. Each support vector is evaluated once for all its pairs.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "core/context.h"
#include "core/input.h"
#include "ldfcore/svm.h"

namespace ldfcore {

class SvmEvaluator {
 public:
  /// Takes (first row, values): a few rows with one column a pair. Called from several threads.
  using Sink = std::function<void(Index, const Matrix&)>;

  /// `model` must outlive the evaluator.
  explicit SvmEvaluator(const SvmParameters& model);
  ~SvmEvaluator();

  void evaluate(const Input& x, Context& context, const Sink& sink) const;

 private:
  template <class T>
  struct Prepared;

  /// The support vectors in one precision, made by the first call that needs them.
  template <class T>
  const Prepared<T>& prepared(Context& context) const;
  template <class T>
  void evaluate_formula(const Input& x, Context& context, const Sink& sink) const;
  void evaluate_entries(const Input& x, Context& context, const Sink& sink) const;

  const SvmParameters& model_;
  mutable std::mutex mutex_;
  mutable std::tuple<std::shared_ptr<Prepared<float>>, std::shared_ptr<Prepared<double>>> prepared_;
};

}  // namespace ldfcore
