// How much a family of classifiers can fit, after Burges (1998).
#pragma once

#include <optional>
#include <vector>

#include "ldfcore/svm.h"

namespace ldfcore::capacity {

/// Of hyperplanes (degree 1) or of SVMs with a polynomial kernel; homogeneous means coef0 = 0.
/// Exact up to 2^53.
double vc_dimension(Index features, int degree = 1, bool homogeneous = false);

/// With probability 1 - eta, the true error rate is at most
/// empirical_risk + sqrt((h (ln(2 n / h) + 1) - ln(eta / 4)) / n).
double vc_bound(double empirical_risk, double h, double n, double eta = 0.05);

/// Whether hyperplanes realise every labelling of the rows, which is when they are affinely
/// independent (here, by more than 1e-9 of their spread).
bool shatters(const MatrixView& points);

/// The squared radius of the smallest ball around the rows in the kernel's feature space.
double enclosing_ball(const MatrixView& x, const Kernel& kernel, const RunOptions& options = {});

/// R^2 / margin^2 for each pair of classes, which bounds the VC dimension less one. R is the radius
/// of the smallest ball around the rows of `x`, or around the pair's support vectors without it. A
/// precomputed kernel needs its training matrix as `x`.
std::vector<double> radius_margin_bound(const SvmModel& model,
                                        const std::optional<MatrixView>& x = {},
                                        const RunOptions& options = {});

}  // namespace ldfcore::capacity
