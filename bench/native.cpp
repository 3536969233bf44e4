// Times each fit and a prediction of one row through C++ alone, on Gaussian classes.
#include <ldfcore/ldfcore.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

namespace {

template <class Work>
double best_seconds(const Work& work) {
  double best = INFINITY;
  for (double spent = 0; spent < 0.05;) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
    spent += taken.count();
  }
  return best;
}

void time_all(ldfcore::Index rows, ldfcore::Index cols) {
  std::mt19937 random(0);
  std::normal_distribution<double> normal;
  ldfcore::Matrix x(rows, cols);
  for (double& value : x.values) value = normal(random);
  std::vector<int> y;
  for (ldfcore::Index i = 0; i < rows; ++i) x(i, 0) += 2 * y.emplace_back(i % 2);

  const auto report = [&](const char* name, const auto& fit) {
    const auto model = fit().model;
    const double one_row = best_seconds([&] { model.predict({x.row(0), 1, cols}); });
    std::printf("%6td x %-3td %-12s fit %9.3f ms, one row %7.2f us\n", rows, cols, name,
                1e3 * best_seconds(fit), 1e6 * one_row);
  };
  ldfcore::PerceptronOptions ten_passes;
  ten_passes.max_iterations = 10;
  report("svm", [&] { return fit_svm(x.view(), y); });
  report("nystroem", [&] { return fit_nystroem(x.view(), y); });
  report("linear svm", [&] { return fit_linear_svm(x.view(), y); });
  report("lda", [&] { return fit_lda(x.view(), y); });
  report("mse", [&] { return fit_mse(x.view(), y); });
  report("perceptron", [&] { return fit_perceptron(x.view(), y, ten_passes); });
  report("ho-kashyap", [&] { return fit_ho_kashyap(x.view(), y); });
  report("lp", [&] { return fit_lp(x.view(), y); });
}

}  // namespace

int main() {
  time_all(100, 2);
  time_all(20000, 50);
}
