// Uses its own Eigen, built for this processor, beside the library's.
#include <ldfcore/eigen.h>
#include <ldfcore/ldfcore.h>

#include <Eigen/Cholesky>
#include <iostream>

int main() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(500, 20);
  std::vector<int> labels;
  Eigen::VectorXd targets(x.rows());
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    labels.push_back(x(i, 0) > x(i, 1));
    targets[i] = 2 * labels.back() - 1;
  }

  const Eigen::MatrixXd centred = x.rowwise() - x.colwise().mean();
  const Eigen::VectorXd expected =
      (centred.transpose() * centred).llt().solve(centred.transpose() * targets);
  const auto mse = ldfcore::fit_mse(ldfcore::view(x), labels).model;
  const double error = (ldfcore::to_eigen(mse.parameters().weights).transpose() - expected).norm();

  const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = x.sparseView();
  ldfcore::SvmOptions options;
  options.c = 1000;
  const bool fits =
      ldfcore::fit_svm(ldfcore::view(sparse), labels, options).model.predict(ldfcore::view(x)) ==
      labels;
  std::cout << "least squares error " << error << ", SVM fits: " << fits << '\n';
  return error < 1e-10 && fits ? 0 : 1;
}
