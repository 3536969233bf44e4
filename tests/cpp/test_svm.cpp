#include <thread>

#include "problems.h"

namespace {

double gaussian(const double* x, const double* z, Index size) {
  double sum = 0;
  for (Index j = 0; j < size; ++j) sum += (x[j] - z[j]) * (x[j] - z[j]);
  return std::exp(-sum / double(size));
}

SvmOptions gaussian_options(Index cols, double c) {
  SvmOptions options;
  options.c = c;
  options.kernel.gamma = 1 / double(cols);
  return options;
}

/// The KKT violation of a two-class model, from its parameters alone.
double violation(const Problem& p, const SvmModel& model, double c) {
  const SvmParameters& m = model.parameters();
  std::vector<double> beta(p.x.rows);
  for (Index j = 0; j < m.coefficients.cols; ++j) beta[m.support[j]] = -m.coefficients(0, j);
  double highest = -1e300, lowest = 1e300;
  for (Index i = 0; i < p.x.rows; ++i) {
    double gradient = p.side(i);
    for (const Index j : m.support)
      gradient -= beta[j] * gaussian(p.x.row(i), p.x.row(j), p.x.cols);
    if (beta[i] < (p.side(i) > 0 ? c : 0)) highest = std::max(highest, gradient);
    if (beta[i] > (p.side(i) > 0 ? 0 : -c)) lowest = std::min(lowest, gradient);
  }
  return highest - lowest;
}

}  // namespace

TEST_CASE("converged is true on the dense, cached and sparse routes") {
  for (const Problem& p : {blobs(1200, 3), blobs(900, 130), blobs(900, 300, 2, 2, 0.03)}) {
    for (const double c : {1.0, 30000.0}) {
      SvmOptions options = gaussian_options(p.x.cols, c);
      options.cache_megabytes = 0.7;
      const auto [model, summary] = fit_svm(p.view(), p.y, options);
      CHECK(summary.status == Status::converged);
      CHECK(violation(p, model, c) <= 1.1e-3);
    }
  }
}

TEST_CASE("a custom kernel equals the formula, but cannot be saved") {
  const Problem p = blobs(700, 3, 3);
  SvmOptions options = gaussian_options(3, 1);
  options.tolerance = 1e-8;
  const Matrix expected = fit_svm(p.view(), p.y, options).model.pairwise_values(p.view());
  options.kernel.type = KernelType::custom;
  options.kernel.function = gaussian;
  const SvmModel custom = fit_svm(p.view(), p.y, options).model;
  CHECK(largest_difference(custom.pairwise_values(p.view()), expected) < 1e-6);
  check_refused("custom kernel", [&] { to_bytes({custom}); });
}

TEST_CASE("an exception on a worker thread reaches the caller") {
  const Problem p = blobs(3000, 3, 4);
  SvmOptions options;
  options.threads = 3;
  options.kernel.type = KernelType::custom;
  options.kernel.function = [caller = std::this_thread::get_id()](const double* x, const double* z,
                                                                  Index size) {
    if (std::this_thread::get_id() != caller) throw std::bad_alloc();
    return gaussian(x, z, size);
  };
  CHECK_THROWS_AS(fit_svm(p.view(), p.y, options), std::bad_alloc);
}

TEST_CASE("the callback runs on the calling thread, and can cancel") {
  const Problem p = blobs(30000, 20, 3, 0.5);
  SvmOptions options = gaussian_options(20, 1000);
  options.threads = 2;
  std::vector<double> fractions;
  options.progress = [&, caller = std::this_thread::get_id()](const Progress& progress) {
    CHECK(std::this_thread::get_id() == caller);
    fractions.push_back(progress.fraction);
    return fractions.size() < 3;
  };
  CHECK_THROWS_AS(fit_svm(p.view(), p.y, options), Cancelled);
  CHECK(fractions.size() == 3);
  CHECK(std::is_sorted(fractions.begin(), fractions.end()));
}

TEST_CASE("hard cases end") {
  SvmOptions options;
  options.kernel.type = KernelType::linear;
  Problem scaled = blobs(30, 2, 2, 0);
  for (double& value : scaled.x.values) value *= 1e4;
  CHECK(fit_svm(scaled.view(), scaled.y, options).summary.status == Status::converged);
  options.c = INFINITY;
  CHECK_THROWS_AS(fit_svm(exclusive_or().view(), exclusive_or().y, options), NotSeparableError);

  const double rows[] = {3, 3e5, 4, 3e5};
  options = {};
  options.kernel = {KernelType::polynomial, 0.5, 0, 2, {}};
  CHECK(fit_svm({rows, 2, 2}, {0, 1}, options).summary.iterations < 1000);
  options.kernel.degree = 50;
  check_refused("degree=50", [&] { fit_svm({rows, 2, 2}, {0, 1}, options); });
}

TEST_CASE("probabilities sum to one and agree with predict") {
  const Problem p = blobs(200, 3, 3, 1);
  SvmOptions options;
  options.probability = options.class_weight.balanced = true;
  const SvmModel model = fit_svm(p.view(), p.y, options).model;
  const Matrix probabilities = model.predict_proba(p.view());
  const std::vector<int> predicted = model.predict(p.view());
  for (Index i = 0; i < p.x.rows; ++i) {
    const double* row = probabilities.row(i);
    CHECK(row[0] + row[1] + row[2] == Approx(1));
    CHECK(std::max_element(row, row + 3) - row == predicted[i]);
  }
}

TEST_CASE("the search scores a fold as a plain fit would") {
  for (const Index cols : {3, 80}) {
    const Problem p = blobs(150, cols, 3);
    TuningOptions options;
    options.cs = {8, 1};
    options.tolerance = 1e-7;
    const auto [model, tuning] = tune_svm(p.view(), p.y, options);
    REQUIRE(tuning.candidates.size() == 12);
    CHECK(model.parameters().kernel.gamma == tuning.candidates[tuning.best].kernel.gamma);

    const Fold fold = stratified_folds(p.y)[1];
    SvmOptions plain = tuning.best_options;
    plain.sample_weight.assign(150, 0);
    for (const Index row : fold.train) plain.sample_weight[row] = 1;
    const std::vector<int> predicted = fit_svm(p.view(), p.y, plain).model.predict(p.view());
    double right = 0;
    for (const Index row : fold.test) right += predicted[row] == p.y[row];
    CHECK(tuning.candidates[tuning.best].scores[1] == Approx(right / 30));
  }
}

TEST_CASE("the enclosing ball of a square") {
  CHECK(capacity::enclosing_ball(exclusive_or().view(), {KernelType::linear, {}, 0, 1, {}}) ==
        Approx(0.5));
}
