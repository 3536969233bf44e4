#include "problems.h"

TEST_CASE("LDA's directions solve the generalized eigenproblem") {
  const Problem p = blobs(600, 270, 3);
  const Scatter scatter = scatter_matrices(p.view(), p.y);
  const Eigenpairs pairs = generalized_eigh(scatter.between().view(), scatter.within.view());
  const LdaParameters lda = fit_lda(p.view(), p.y).model.parameters();
  CHECK(lda.eigenvalues[0] == Approx(pairs.values[0]));
  CHECK(lda.eigenvalues[1] == Approx(pairs.values[1]));
  CHECK(std::abs(pairs.values[2]) < 1e-10);
  const MatrixView columns(lda.directions.values.data(), 270, 2, 1, 270);
  CHECK(fisher_criterion(columns, p.view(), p.y) == Approx(pairs.values[0] * pairs.values[1]));
}

TEST_CASE("singular scatter is used, not dropped") {
  const double values[] = {2, 2, 7, 7};
  const std::vector<int> labels = {5, 5, 9, 9};
  CHECK(fit_lda({values, 4, 1}, labels).model.predict({values, 4, 1}) == labels);
  const Problem wide = blobs(40, 2000, 4, 0);
  CHECK(fit_lda(wide.view(), wide.y).model.predict(wide.view()) == wide.y);
  LdaOptions options;
  options.ledoit_wolf = true;
  CHECK(fit_lda(wide.view(), wide.y, options).summary.shrinkage > 0.5);
}

TEST_CASE("least squares residuals are orthogonal to the columns") {
  for (Problem p : {blobs(200, 7), blobs(30, 200)}) {
    for (Index i = 0; i < p.x.rows; ++i) p.x(i, 6) = p.x(i, 0) - p.x(i, 1);
    MseOptions options;
    options.alphas = {0, 1, 100};
    const auto [model, summary] = fit_mse(p.view(), p.y, options);
    const Matrix scores = model.decision_function(p.view());
    for (Index j = 0; j < p.x.cols; ++j) {
      double sum = 0;
      for (Index i = 0; i < p.x.rows; ++i) sum += p.x(i, j) * (p.side(i) - scores(i, 0));
      CHECK(sum == Approx(summary.alpha * model.parameters().weights(0, j)));
    }
  }
}

TEST_CASE("a verdict comes with its proof") {
  const Problem apart = blobs(300, 4, 2, 9), mixed = blobs(300, 4);
  CHECK(fit_lp(apart.view(), apart.y).model.margin(apart.view(), apart.y) > 0);
  CHECK(fit_perceptron(apart.view(), apart.y).summary.separable == true);
  CHECK(fit_perceptron(mixed.view(), mixed.y).summary.status == Status::iteration_limit);
  HoKashyapOptions classic;
  classic.method = HoKashyapMethod::classic;
  for (const Verdict& verdict : {fit_lp(mixed.view(), mixed.y).summary.verdict,
                                 check_separability(mixed.view(), mixed.y).verdict,
                                 fit_ho_kashyap(mixed.view(), mixed.y, classic).summary.verdict}) {
    REQUIRE(verdict.separable == false);
    for (Index j = 0; j < 4; ++j) {
      double difference = 0;
      for (Index i = 0; i < 300; ++i)
        difference += verdict.certificates(0, i) * mixed.side(i) * mixed.x(i, j);
      CHECK(std::abs(difference) < 2 * kCertificateTolerance);
    }
  }
  const Problem crossed = exclusive_or();
  CHECK_FALSE(capacity::shatters(crossed.view()));
  CHECK(check_separability(PolynomialMap(2).transform(crossed.view()).view(), crossed.y)
            .verdict.separable == true);
}

TEST_CASE("the linear SVM's primal meets the kernel SVM's dual") {
  for (const Problem& p : {blobs(300, 5), blobs(300, 100, 2, 2, 0.1), blobs(250, 400)}) {
    SvmOptions dual;
    dual.kernel.type = KernelType::linear;
    dual.tolerance = 1e-7;
    LinearSvmOptions primal;
    primal.loss = Loss::hinge;
    primal.tolerance = 1e-8;
    CHECK(fit_linear_svm(p.view(), p.y, primal).summary.objective ==
          Approx(fit_svm(p.view(), p.y, dual).summary.objective).epsilon(1e-6));
  }
}

TEST_CASE("fits on shards equal those in memory") {
  const Problem p = blobs(400, 4, 3);
  const AskShards ask = [&](const std::string& question) {
    const auto answer = [&](Index begin, Index end) {
      return answer_shard(question, {p.x.row(begin), end - begin, 4},
                          {p.y.begin() + begin, p.y.begin() + end});
    };
    return merge_answers(answer(1, 400), merge_answers(answer(0, 0), answer(0, 1)));
  };
  const auto check_same = [&](const auto& a, const auto& b) {
    CHECK(largest_difference(a.model.decision_function(p.view()),
                             b.model.decision_function(p.view())) < 1e-5);
  };
  LinearSvmOptions svm;
  NystroemOptions nystroem;
  svm.tolerance = nystroem.tolerance = 1e-12;
  nystroem.components = 30;
  check_same(fit_lda_on_shards(ask), fit_lda(p.view(), p.y));
  check_same(fit_mse_on_shards(ask), fit_mse(p.view(), p.y));
  check_same(fit_linear_svm_on_shards(ask, svm), fit_linear_svm(p.view(), p.y, svm));
  check_same(fit_nystroem_on_shards(ask, nystroem), fit_nystroem(p.view(), p.y, nystroem));
}
