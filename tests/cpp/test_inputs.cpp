// What must hold for every method.
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <future>
#include <numeric>

#include "problems.h"

namespace {

using Method =
    std::function<ModelFile(const MatrixView&, const std::vector<int>&, const FitOptions&)>;

template <class Result, class Options>
Method method(Result (*fit)(const MatrixView&, const std::vector<int>&, const Options&)) {
  return [fit](const MatrixView& x, const std::vector<int>& y, const FitOptions& common) {
    Options options;
    static_cast<FitOptions&>(options) = common;
    return ModelFile{fit(x, y, options).model};
  };
}

const std::vector<Method> kMethods = {method(fit_svm),
                                      method(fit_nystroem),
                                      method(fit_linear_svm),

                                      method(fit_ho_kashyap),
                                      method(fit_lp),
                                      method<Fit<LdaModel, LdaSummary>, LdaOptions>(fit_lda),
                                      method<Fit<LinearModel, MseSummary>, MseOptions>(fit_mse),
                                      method(fit_perceptron)};

}  // namespace

TEST_CASE("layout, a shift and an absent class change no prediction") {
  const Problem p = blobs(90, 5, 3, 12, 0.6);
  Matrix shifted = p.x, by_column(5, 90);
  for (double& value : shifted.values) value += 1e6;
  for (Index k = 0; k < 450; ++k) by_column(k % 5, k / 5) = p.x.values[k];
  const Samples sparse = unsorted_csr(p.x);
  FitOptions without_first;
  for (const int label : p.y) without_first.sample_weight.push_back(label == 0 ? 0 : 2);
  for (const Method& fit : kMethods) {
    for (const MatrixView& x : {p.view(), shifted.view(), sparse.view(),
                                MatrixView(by_column.values.data(), 90, 5, 1, 90)}) {
      CHECK(fit(x, p.y, {}).predict(x) == p.y);
    }
    const std::vector<int> predicted = fit(p.view(), p.y, without_first).predict(p.view());
    for (Index i = 0; i < 90; ++i)
      CHECK((p.y[i] == 0 ? predicted[i] != 0 : predicted[i] == p.y[i]));
  }
}

TEST_CASE("bad input is named") {
  const Problem p = blobs(20, 3);
  Matrix with_nan = p.x;
  with_nan(4, 1) = NAN;
  Samples broken = unsorted_csr(p.x);
  broken.offsets[3] = 1000;
  FitOptions negative, no_threads;
  negative.sample_weight.assign(20, -1);
  no_threads.threads = 0;
  const Matrix many(50000, 1);
  std::vector<int> ids(50000);
  std::iota(ids.begin(), ids.end(), 0);
  for (const Method& fit : kMethods) {
    check_refused("NaN at row 4, column 1", [&] { fit(with_nan.view(), p.y, {}); });
    check_refused("no rows", [&] { fit({p.x.row(0), 0, 3}, {}, {}); });
    check_refused("one class", [&] { fit(p.view(), std::vector<int>(20), {}); });
    check_refused("y has 2 labels", [&] { fit(p.view(), {0, 1}, {}); });
    check_refused("CSR offsets", [&] { fit(broken.view(), p.y, {}); });
    check_refused("sample_weight is -1", [&] { fit(p.view(), p.y, negative); });
    check_refused("threads is 0", [&] { fit(p.view(), p.y, no_threads); });
    check_refused("row ID", [&] { fit(many.view(), ids, {}); });
    const ModelFile file = fit(p.view(), p.y, {});
    check_refused("X has 2 features", [&] { file.predict({p.x.row(0), 1, 2}); });
    check_refused("NaN at row 4", [&] { file.predict(with_nan.view()); });
  }
}

TEST_CASE("threads, inside a fit or around it, change no bit") {
  for (const int classes : {2, 3}) {
    const Problem p = blobs(1500, 40, classes, 9);
    for (const Method& fit : kMethods) {
      const auto fit_with = [&](int threads) {
        FitOptions options;
        options.threads = threads;
        return fit(p.view(), p.y, options);
      };
      const ModelFile serial = fit_with(1);
      const auto use = [&](int threads) {
        return serial.predict(p.view()) == p.y && to_bytes(fit_with(threads)) == to_bytes(serial);
      };
      auto other = std::async(std::launch::async, use, 2);
      CHECK(use(4));
      CHECK(other.get());
    }
  }
}

TEST_CASE("a weight of two means two copies") {
  const Problem p = blobs(40, 3, 2, 1);
  Problem copied = p;
  FitOptions weighted;
  weighted.sample_weight.assign(40, 1);
  for (Index i = 0; i < 40; i += 3) {
    weighted.sample_weight[i] = 2;
    copied.x.values.insert(copied.x.values.end(), p.x.row(i), p.x.row(i + 1));
    copied.y.push_back(p.y[i]);
    ++copied.x.rows;
  }
  const Problem probes = blobs(500, 3, 2, 1);
  // The perceptron's result depends on the order of the copies.
  for (std::size_t m = 0; m + 1 < kMethods.size(); ++m) {
    const Method& fit = kMethods[m];
    CHECK(fit(p.view(), p.y, weighted).predict(probes.view()) ==
          fit(copied.view(), copied.y, {}).predict(probes.view()));
  }
}

TEST_CASE("repeated and explicit zero CSR entries count as in the dense matrix") {
  const Problem p = blobs(60, 4, 2, 9, 0.6);
  std::vector<double> values;
  std::vector<std::int64_t> columns, offsets = {0};
  for (Index k = 0; k < 240; ++k) {
    values.insert(values.end(), 2, p.x.values[k] / 2);
    columns.insert(columns.end(), 2, k % 4);
    if (k % 4 == 3) offsets.push_back(2 * k + 2);
  }
  const auto x = MatrixView::csr(values.data(), columns.data(), offsets.data(), 60, 4, 480);
  const Problem probes = blobs(500, 4, 2, 1);
  for (const Method& fit : kMethods)
    CHECK(fit(x, p.y, {}).predict(probes.view()) == fit(p.view(), p.y, {}).predict(probes.view()));
}

TEST_CASE("a long fit can be cancelled") {
  const Problem p = blobs(4000, 4000, 3, 0.1);
  FitOptions options;
  options.threads = 1;
  options.progress = [](const Progress&) { return false; };
  for (const Method& fit : kMethods) CHECK_THROWS_AS(fit(p.view(), p.y, options), Cancelled);
}

TEST_CASE("a forked child fits as its parent did") {
  const Problem p = blobs(1500, 40, 2, 9);
  FitOptions options;
  options.threads = 2;
  for (const Method& fit : kMethods) {
    const std::string expected = to_bytes(fit(p.view(), p.y, options));
    const pid_t child = fork();
    if (child == 0) _exit(to_bytes(fit(p.view(), p.y, options)) == expected ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
}
