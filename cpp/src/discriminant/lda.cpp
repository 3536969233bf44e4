#include "ldfcore/lda.h"

#include <algorithm>

#include "core/decompositions.h"
#include "core/moments.h"
#include "core/projection.h"
#include "core/sample_space.h"
#include "discriminant/scatter.h"
#include "discriminant/whitener.h"

namespace ldfcore {
namespace {

void check_options(const LdaOptions& options) {
  require(options.shrinkage >= 0 && options.shrinkage <= 1, "shrinkage is ", options.shrinkage,
          "; it must be between 0 and 1");
  require(!options.ledoit_wolf || options.shrinkage == 0,
          "set either shrinkage or ledoit_wolf, not both");
}

std::vector<double> normalised_priors(const LdaOptions& options,
                                      const std::vector<double>& counts) {
  std::vector<double> priors = options.priors.empty() ? counts : options.priors;
  require(priors.size() == counts.size(), "priors has ", priors.size(), " values, but y has ",
          counts.size(), " classes");
  for (const double prior : priors)
    require(prior >= 0 && std::isfinite(prior), "priors must be non-negative and finite");
  require(map(priors).sum() > 0, "priors are all zero");
  map(priors) /= map(priors).sum();
  return priors;
}

/// The variance of each feature within classes, and over all rows.
struct Variances {
  Variances(const Scatter& classes, const Vector& within_squares)
      : within(within_squares / map(classes.counts).sum()), total(within) {
    const Vector mean = grand_mean(classes);
    for (Index c = 0; c < classes.means.rows; ++c) {
      total += classes.counts[c] / map(classes.counts).sum() *
               (row_of(classes.means, c) - mean).cwiseAbs2();
    }
    // What is left of a constant column is the rounding of its mean.
    total = (total.array() > (4 * kEpsilon * mean.array()).square()).select(total, 0);
    within = within.cwiseMin(total);
  }

  /// The scale that Ledoit-Wolf standardises by.
  Vector floored_within() const { return within.cwiseMax(kVanishing * total); }

  Vector within;
  Vector total;
};

/// Ledoit and Wolf (2004), from the trace and squared norm of the covariance of standardised
/// features and the mean fourth power of the rows' lengths.
double ledoit_wolf_shrinkage(double rows, double features, double trace, double squared_norm,
                             double moment) {
  const double distance = squared_norm - trace * trace / std::max(features, 1.0);
  const double noise = (moment / rows - squared_norm) / rows;
  return distance > 1e-12 * squared_norm ? std::clamp(noise / distance, 0.0, 1.0) : 0;
}

/// sum_i weight_i |factors * (row i - its class mean)|^4
double fourth_moment(const Input& x, const Targets& targets, const Matrix& means,
                     const Vector& factors, Context& context) {
  const Vector mean_norms = (map(means) * factors.asDiagonal()).rowwise().squaredNorm();
  return sum_in_parts(
      length(targets.rows), 10 + 2 * x.row_size(), 1, context,
      [&](Index begin, Index end, double* sum) {
        RowReader reader(x);
        for (const RowId id : Span(targets.rows).part(begin, end - begin)) {
          const int c = targets.class_of[id];
          // The sparse form subtracts from |mean|^2, which an offset would make cancel.
          const bool dense = !x.is_sparse() || mean_norms[c] > 1e6 * double(x.cols());
          double norm = mean_norms[c];
          if (dense) {
            norm = (Eigen::Map<const Vector>(reader.read_dense(id), x.cols()) - row_of(means, c))
                       .cwiseProduct(factors)
                       .squaredNorm();
          } else {
            const RowView row = reader.read(id);
            for (Index k = 0; k < row.size; ++k) {
              const Index j = row.columns[k];
              norm += factors[j] * factors[j] * row.values[k] * (row.values[k] - 2 * means(c, j));
            }
          }
          *sum += targets.sample_weight[id] * norm * norm;
        }
      })[0];
}

/// The solution in the space of the scatter that it came from.
struct Discriminants {
  Matrix weights;  // For each class, inverse(covariance) (mean - centre).
  Vector squared_distances;
  Matrix directions;
  Vector eigenvalues;
  bool singular = false;
};

/// The covariance is (1 - shrinkage) within / n + diag(target). `totals` standardises features.
Discriminants solve(const Scatter& scatter, const std::vector<double>& priors, double shrinkage,
                    const Vector& target, const Vector& totals, Context& context) {
  const Index classes = scatter.means.rows, cols = scatter.means.cols;
  const Whitener whitener(
      scatter.within, std::max(1 - shrinkage, 1e-30) / map(scatter.counts).sum(), target,
      (totals.array() > 0).select((1 - shrinkage) * totals + target, 0), context);
  Discriminants out{Matrix(classes, cols), Vector(classes), {}, {}, whitener.is_singular()};
  const Vector centre = grand_mean({{}, priors, scatter.means, {}});

  Matrix whitened(classes, whitener.size());
  context.parallel_for(classes, double(classes * cols * cols), [&](Index c, int) {
    const Vector mean = whitener.whiten(row_of(scatter.means, c) - centre);
    row_of(out.weights, c) = whitener.unwhiten(mean);
    out.squared_distances[c] = mean.squaredNorm();
    row_of(whitened, c) = std::sqrt(priors[c]) * mean;
  });

  // Whitened, the between-class covariance is M'M, whose eigenvectors also follow from MM'.
  const Matrix columns = to_matrix(map(whitened).transpose());
  const bool by_class = classes <= whitened.cols;
  const Matrix& small = by_class ? whitened : columns;
  const Index count = std::min(classes - 1, whitened.cols);
  out.directions = Matrix(count, cols);
  out.eigenvalues = Vector::Zero(count);
  if (count == 0) return out;
  const Spectrum spectrum =
      symmetric_spectrum(times_transposed(small.view(), small, context), context);
  const Matrix vectors =
      by_class ? times_transposed(spectrum.vectors.view(), columns, context) : spectrum.vectors;
  context.parallel_for(count, double(count * cols * cols), [&](Index k, int) {
    if (!(spectrum.values[k] > 1e-15 * spectrum.values[0])) return;
    out.eigenvalues[k] = spectrum.values[k];
    row_of(out.directions, k) = whitener.unwhiten(row_of(vectors, k).normalized());
  });
  return out;
}

/// `classes` needs no within-class scatter here.
Fit<LdaModel, LdaSummary> finish(const Scatter& classes, std::vector<double> priors,
                                 const Discriminants& found, double shrinkage,
                                 const LdaOptions& options, Context& context) {
  const Index count = classes.means.rows, cols = classes.means.cols;
  LdaParameters p;
  const Vector centre = grand_mean({{}, priors, classes.means, {}});
  // A prior of zero gets the logarithm of the smallest double, which keeps every score finite.
  Vector intercepts = map(priors).array().max(1e-308).log() - found.squared_distances.array() / 2;
  Matrix weights = found.weights;
  if (count == 2) {
    weights = to_matrix((row_of(weights, 1) - row_of(weights, 0)).transpose());
    intercepts = Vector::Constant(1, intercepts[1] - intercepts[0]);
  }
  for (Index k = 0; k < weights.rows; ++k) intercepts[k] -= row_of(weights, k).dot(centre);
  p.discriminants = {classes.classes, std::move(weights), to_std(intercepts)};

  p.directions = Matrix(std::min(count - 1, cols), cols);
  p.eigenvalues.resize(p.directions.rows);
  for (Index k = 0; k < std::min(p.directions.rows, found.directions.rows); ++k) {
    // The sign is free. This one puts the last class on the positive side.
    const double side = row_of(found.directions, k).dot(row_of(classes.means, count - 1) - centre);
    row_of(p.directions, k) = std::copysign(1.0, side) * row_of(found.directions, k);
    p.eigenvalues[k] = found.eigenvalues[k];
  }
  p.priors = std::move(priors);
  p.means = classes.means;
  p.centre = to_std(centre);
  p.costs = options.costs;
  LdaSummary summary;
  summary.iterations = 1;
  summary.shrinkage = shrinkage;
  summary.singular = found.singular;
  summary.seconds = context.monitor().seconds();
  return {LdaModel(std::move(p)), std::move(summary)};
}

Fit<LdaModel, LdaSummary> fit_in_feature_space(Scatter scatter, const LdaOptions& options,
                                               double moment, Context& context) {
  const std::vector<double> priors = normalised_priors(options, scatter.counts);
  const Variances variances(scatter, map(scatter.within).diagonal());
  double shrinkage = options.shrinkage;
  Vector target = Vector::Constant(scatter.within.cols, shrinkage * variances.within.mean());
  if (options.ledoit_wolf) {
    const double rows = map(scatter.counts).sum();
    const Vector factors = inverse_roots(variances.floored_within());
    const double norm =
        (factors.asDiagonal() * map(scatter.within) * factors.asDiagonal()).squaredNorm() /
        (rows * rows);
    shrinkage = ledoit_wolf_shrinkage(rows, double((variances.within.array() > 0).count()),
                                      variances.within.dot(factors.cwiseAbs2()), norm, moment);
    target = shrinkage * variances.floored_within();
  }
  const Discriminants found = solve(scatter, priors, shrinkage, target, variances.total, context);
  auto fit = finish(scatter, priors, found, shrinkage, options, context);
  fit.summary.scatter = std::move(scatter);
  return fit;
}

// Features are first scaled so that the shrinkage target is a multiple of the identity, which is
// then the identity in sample space too.
Fit<LdaModel, LdaSummary> fit_in_sample_space(const Input& x, const Targets& targets,
                                              const LdaOptions& options, Context& context) {
  const std::vector<double> priors = normalised_priors(options, targets.class_totals);
  x.require_finite(context);
  const Design design(x, targets.rows, Design::Centring::all);
  ColumnMoments moments = raw_column_moments(x, targets, context, true);
  const Scatter classes{targets.classes, targets.class_totals, std::move(moments.means), {}};
  const Variances variances(classes, moments.squares);

  double shrinkage = options.shrinkage;
  const bool towards_identity = shrinkage * variances.within.mean() > 0;
  const Vector factors =
      inverse_roots(options.ledoit_wolf ? variances.floored_within()
                    : towards_identity  ? Vector::Constant(x.cols(), variances.within.mean())
                                        : variances.total);
  const SampleSpace space(design, targets.rows, factors, context);
  const Input coordinates(space.coordinates().view());
  const Targets present = targets.of_present_rows();
  const Scatter scatter = compute_scatter(coordinates, present, context);
  const Vector ones = Vector::Ones(coordinates.cols());
  if (options.ledoit_wolf) {
    const double rows = map(scatter.counts).sum();
    shrinkage = ledoit_wolf_shrinkage(
        rows, double((variances.within.array() > 0).count()), map(scatter.within).trace() / rows,
        map(scatter.within).squaredNorm() / (rows * rows),
        fourth_moment(coordinates, present, scatter.means, ones, context));
  }
  const double pull = options.ledoit_wolf || towards_identity ? shrinkage : 0;
  // Rounding in sample space grows with the largest variance there, so the vanishing ridge does
  // too.
  const double scale =
      std::max(1.0, 1e-3 * map(scatter.within).diagonal().maxCoeff() / map(scatter.counts).sum());
  Discriminants found = solve(scatter, priors, pull, pull * ones, scale * ones, context);
  found.weights = space.lift(found.weights, context);
  found.directions = space.lift(found.directions, context);
  return finish(classes, priors, found, shrinkage, options, context);
}

double moment_of(const Input& x, const Targets& targets, const Scatter& scatter, Context& context) {
  Matrix means(targets.class_count(), x.cols());
  for (Index c = 0; c < means.rows; ++c) {
    const auto found =
        std::find(scatter.classes.begin(), scatter.classes.end(), targets.classes[c]);
    require(found != scatter.classes.end(), "y has the label ", targets.classes[c],
            ", which the scatter lacks");
    row_of(means, c) = row_of(scatter.means, found - scatter.classes.begin());
  }
  const Variances variances(scatter, map(scatter.within).diagonal());
  return fourth_moment(x, targets, means, inverse_roots(variances.floored_within()), context);
}

}  // namespace

Fit<LdaModel, LdaSummary> fit_lda(const MatrixView& x, const std::vector<int>& labels,
                                  const LdaOptions& options) {
  check_options(options);
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight);
  const Index rows = length(targets.rows);
  require_square_fits("LDA", rows, x.cols(),
                      "Reduce the features first, or use MSEClassifier (fit_mse), which iterates.");
  if (prefers_sample_space(rows, x.cols()))
    return fit_in_sample_space(input, targets, options, context);
  Scatter scatter = compute_scatter(input, targets, context);
  const double moment = options.ledoit_wolf ? moment_of(input, targets, scatter, context) : 0;
  return fit_in_feature_space(std::move(scatter), options, moment, context);
}

Fit<LdaModel, LdaSummary> fit_lda(Scatter scatter, const LdaOptions& options,
                                  std::optional<double> moment) {
  check_options(options);
  check_scatter(scatter, 2);
  require(!options.ledoit_wolf || moment,
          "Ledoit-Wolf shrinkage needs a second pass over all rows, ",
          "which merged statistics cannot give; use a fixed shrinkage");
  Context context(options);
  return fit_in_feature_space(std::move(scatter), options, moment.value_or(0), context);
}

double ledoit_wolf_moment(const MatrixView& x, const std::vector<int>& labels,
                          const Scatter& scatter, const FitOptions& options) {
  check_scatter(scatter, 1);
  Context context(options);
  return moment_of(Input(x, scatter.within.cols),
                   make_targets(x.rows(), labels, options.sample_weight, {}, 0), scatter, context);
}

Matrix shrunk_covariance(const Scatter& scatter, double shrinkage, bool ledoit_wolf) {
  check_scatter(scatter, 1);
  Matrix covariance = to_matrix(map(scatter.within) / map(scatter.counts).sum());
  Vector target = map(covariance).diagonal();
  if (!ledoit_wolf) target.setConstant(target.mean());
  map(covariance) *= 1 - shrinkage;
  map(covariance).diagonal() += shrinkage * target;
  return covariance;
}

}  // namespace ldfcore
