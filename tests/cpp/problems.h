// Seeded inputs for the tests.
#pragma once

#include <doctest/doctest.h>
#include <ldfcore/ldfcore.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

using doctest::Approx;
using namespace ldfcore;

struct Problem {
  MatrixView view() const { return x.view(); }
  double side(Index i) const { return y[i] == 1 ? 1 : -1; }

  Matrix x;
  std::vector<int> y;
};

/// Unit Gaussians whose centres are `distance` along their own axes; `density` thins the noise.
inline Problem blobs(Index rows, Index cols, int classes = 2, double distance = 2,
                     double density = 1) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Problem p{Matrix(rows, cols), {}};
  for (double& value : p.x.values) value = random() % 1000 < 1000 * density ? normal(random) : 0;
  for (Index i = 0; i < rows; ++i) {
    p.y.push_back(int(i % classes));
    p.x(i, p.y[i] % cols) += distance;
  }
  return p;
}

inline Problem exclusive_or() {
  Problem p{Matrix(4, 2), {0, 0, 1, 1}};
  p.x.values = {0, 0, 1, 1, 0, 1, 1, 0};
  return p;
}

/// In float32 CSR, with each row's entries in descending order.
inline Samples unsorted_csr(const Matrix& x) {
  Samples out{x.rows, x.cols, {}, {}, {0}};
  std::vector<float> values;
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = x.cols - 1; j >= 0; --j) {
      if (x(i, j) != 0) values.push_back(float(x(i, j))), out.columns.push_back(j);
    }
    out.offsets.push_back(Index(values.size()));
  }
  out.values = values;
  return out;
}

inline double largest_difference(const Matrix& a, const Matrix& b) {
  REQUIRE(a.values.size() == b.values.size());
  double largest = 0;
  for (std::size_t k = 0; k < a.values.size(); ++k) {
    const double difference = std::abs(a.values[k] - b.values[k]);
    if (!(difference <= largest)) largest = difference;
  }
  return largest;
}

/// The message of the std::invalid_argument that `call` throws has `cause` in it.
template <class Call>
void check_refused(const std::string& cause, const Call& call) {
  std::string message = "nothing was thrown";
  try {
    call();
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
}
