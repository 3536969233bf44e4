// Inputs that break other libraries, where one method is concerned.
#include "problems.h"

TEST_CASE("the linear SVM's intercept is free") {
  Problem p = blobs(100, 1, 2, 0);
  for (Index i = 0; i < 100; ++i) p.x(i, 0) = 0.3 * p.x(i, 0) + 1000 + 5 * p.y[i];
  for (const Loss loss : {Loss::hinge, Loss::squared_hinge}) {
    LinearSvmOptions options;
    options.loss = loss;
    CHECK(fit_linear_svm(p.view(), p.y, options).model.predict(p.view()) == p.y);
  }
  LinearSvmOptions hard;
  hard.c = INFINITY;
  CHECK_THROWS_AS(fit_linear_svm(exclusive_or().view(), exclusive_or().y, hard), NotSeparableError);
}

TEST_CASE("huge columns beside many sparse ones leave the linear SVM quick") {
  Problem p = blobs(3100, 4000, 2, 1, 0.005);
  for (Index i = 0; i < 3100; ++i) p.x(i, 7) = 1e5 * std::sin(double(i));
  LinearSvmOptions options;
  options.loss = Loss::hinge;
  options.max_iterations = 1000;
  const Samples sparse = unsorted_csr(p.x);
  CHECK(fit_linear_svm(sparse.view(), p.y, options).summary.status == Status::converged);
}

TEST_CASE("the perceptron gets through a narrow gap") {
  Problem p = blobs(200, 5, 2, 0);
  for (Index i = 0; i < 200; ++i) p.x(i, 0) = p.side(i) * (0.025 + std::abs(p.x(i, 0)));
  const auto [model, summary] = fit_perceptron(p.view(), p.y);
  CHECK(summary.status == Status::converged);
  CHECK(model.predict(p.view()) == p.y);
}

TEST_CASE("a redundant one-hot column changes no score of LDA") {
  Problem p = blobs(300, 6, 3);
  for (Index i = 0; i < 300; ++i) {
    for (Index j = 0; j < 3; ++j) p.x(i, 3 + j) = double(i / 7 % 3 == j);
  }
  const MatrixView without_last(p.x.values.data(), 300, 5, 6, 1);
  CHECK(largest_difference(fit_lda(p.view(), p.y).model.predict_proba(p.view()),
                           fit_lda(without_last, p.y).model.predict_proba(without_last)) < 1e-6);
}

TEST_CASE("LDA with shrinkage forms no matrix of 50,000 x 50,000") {
  const Problem p = blobs(30, 50000, 3, 0);
  LdaOptions options;
  options.shrinkage = 0.1;
  const auto [model, summary] = fit_lda(p.view(), p.y, options);
  CHECK(model.predict(p.view()) == p.y);
}

TEST_CASE("the cache's size does not change the optimum") {
  const Problem p = blobs(900, 130);
  SvmOptions options;
  const double expected = fit_svm(p.view(), p.y, options).summary.objective;
  for (const double megabytes : {0.01, 8000.0}) {
    options.cache_megabytes = megabytes;
    CHECK(fit_svm(p.view(), p.y, options).summary.objective == Approx(expected));
  }
}
