// Trains an SVM on two rings and saves it: train MODEL_FILE
#include <ldfcore/ldfcore.h>

#include <cmath>
#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: train MODEL_FILE\n";
    return 2;
  }
  const int rows = 400;
  std::vector<double> values;
  std::vector<int> labels;
  for (int i = 0; i < rows; ++i) {
    const double radius = 1 + i % 2 + 0.3 * std::sin(7.0 * i);
    values.insert(values.end(), {radius * std::cos(i), radius * std::sin(i)});
    labels.push_back(i % 2);
  }
  const ldfcore::MatrixView x(values.data(), rows, 2);

  ldfcore::SvmOptions options;
  options.c = 10;
  auto [model, summary] = ldfcore::fit_svm(x, labels, options);
  std::cout << ldfcore::to_string(summary.status) << " with " << model.parameters().support.size()
            << " support vectors\n";
  ldfcore::save({model, {"inner", "outer"}, {"x", "y"}}, argv[1]);
  return summary.status == ldfcore::Status::converged ? 0 : 1;
}
