import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import RidgeClassifier

from ldfcore import LinearDiscriminantAnalysis, MSEClassifier
from oracles import signs
from problems import blobs


def least_norm(X, targets):
    weights = np.linalg.lstsq(X - X.mean(0), targets - targets.mean(0), rcond=1e-11)[0]
    return weights.T, targets.mean(0) - X.mean(0) @ weights


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(("rows", "features"), [(200, 9), (20, 50), (30, 400)])
@pytest.mark.parametrize("classes", [2, 3])
def test_is_the_least_norm_solution_for_any_margins(rows, features, classes, form):
    X, y = blobs(rows, features, classes)
    X[:, 3], X[:, 4], X[:, 5] = 10 * X[:, 0], X[:, 1] - X[:, 2], 0.7
    b = np.random.default_rng(0).uniform(0.5, 3, rows)
    mse = MSEClassifier().fit(form(X), y, b=b)
    weights, intercepts = least_norm(X, signs(y, mse.classes_) * b[:, None])
    assert_allclose(mse.coef_, weights, atol=1e-9)
    assert_allclose(mse.intercept_, intercepts, atol=1e-9)


@pytest.mark.parametrize(("low", "high", "degree"), [(0, 1000, 10), (1900, 2020, 4)])
def test_raw_polynomial_columns(low, high, degree):
    x = np.random.default_rng(0).uniform(low, high, 500)
    y = np.sin(9 * (x - low) / (high - low)) > 0
    X = x[:, None] ** np.arange(1, degree + 1)
    expected = np.polynomial.Chebyshev.fit(x, 2.0 * y - 1, degree)(x)
    assert_allclose(MSEClassifier().fit(X, y).decision_function(X), expected, atol=1e-5)


def test_a_huge_column_does_not_drown_the_rest_in_sample_space():
    X, y = blobs(30, 200)
    X[:, 0] *= 1e8
    assert_allclose(MSEClassifier().fit(X, y).decision_function(X), 2 * y - 1, atol=1e-5)


def test_the_automatic_grid_reaches_small_columns_beside_a_huge_one():
    X, y = blobs(200, 3, distance=9)
    X[:, 2] *= 1e7
    assert MSEClassifier("auto").fit(X, y).score(X, y) == 1


def test_fisher_margins_give_fishers_direction():
    X, y = blobs(200, 5)
    X, y = X[(y == 0) | (np.arange(200) < 90)], y[(y == 0) | (np.arange(200) < 90)]
    mse, fisher = (
        MSEClassifier(margins="fisher").fit(X, y),
        LinearDiscriminantAnalysis().fit(X, y).coef_,
    )
    assert_allclose(mse.coef_ / np.linalg.norm(mse.coef_), fisher / np.linalg.norm(fisher))
    assert_allclose(mse.intercept_, -mse.coef_ @ X.mean(0))
    assert_allclose(MSEClassifier().fit(X, y, b=len(y) / np.bincount(y)[y]).coef_, mse.coef_)


@pytest.mark.parametrize("shape", [(300, 20), (40, 300)])
def test_ridge_agrees_with_scikit_learn(shape):
    X, y = blobs(*shape, 3)
    weights = np.random.default_rng(0).uniform(0, 2, len(y))
    ours, theirs = MSEClassifier(3.0).fit(X, y, weights), RidgeClassifier(3.0).fit(X, y, weights)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)


@pytest.mark.parametrize(("rows", "features", "alpha"), [(2500, 2000, 1.0), (10_100, 30_000, 0.0)])
def test_large_sparse_input_satisfies_the_normal_equations(rows, features, alpha):
    X = sparse.random_array((rows, features), density=12 / features, format="csr", rng=0)
    y = np.arange(rows) % 3
    mse = MSEClassifier(alpha).fit(X, y)
    residuals = signs(y, mse.classes_) - mse.decision_function(X)
    assert mse.summary_.iterations > 1
    assert_allclose(X.T @ residuals, alpha * mse.coef_.T, atol=1e-5)
    assert_allclose(residuals.sum(0), 0, atol=1e-8)


@pytest.mark.parametrize(
    ("rows", "features", "classes", "alphas"),
    [(60, 8, 2, [0, 30, 3000]), (45, 8, 3, np.logspace(-1, 4, 20)), (24, 150, 3, [1, 300])],
)
def test_leave_one_out_equals_brute_force(rows, features, classes, alphas):
    X, y = blobs(rows, features, classes)

    def brute_force(alpha):
        fits = (MSEClassifier(alpha).fit(X, y, np.arange(rows) != i) for i in range(rows))
        return np.mean([fit.predict(X[[i]])[0] == y[i] for i, fit in enumerate(fits)])

    expected = [brute_force(alpha) for alpha in alphas]
    assert_allclose([MSEClassifier([alpha]).fit(X, y).loo_accuracy_ for alpha in alphas], expected)
    chosen = MSEClassifier(alphas).fit(X, y)
    assert chosen.loo_accuracy_ == pytest.approx(max(expected)) == brute_force(chosen.alpha_)
    assert_allclose(chosen.coef_, MSEClassifier(chosen.alpha_).fit(X, y).coef_)


@pytest.mark.parametrize("params", [{}, {"alpha": 2.0, "margins": "fisher"}])
def test_partial_fit_equals_one_fit(params):
    X, y = blobs(300, 6, 3)
    X[:, 5] = X[:, 0]
    mse = MSEClassifier(**params)
    for batch in np.array_split(np.argsort(y), 8):
        mse.partial_fit(X[batch], y[batch])
    assert_allclose(mse.coef_, MSEClassifier(**params).fit(X, y).coef_, atol=1e-10)
    with pytest.raises(ValueError, match="all rows at once"):
        MSEClassifier("auto").partial_fit(X, y)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("awkward", ["scales", "offsets"])
def test_wide_data_of_low_rank_gets_the_least_norm(awkward, form):
    y = np.arange(50) % 2
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.integers(-3, 4, (50, 5)) @ rng.integers(-3, 4, (5, 200))
        if awkward == "scales":
            X = X * 2.0 ** rng.integers(-5, 6, 200)
        else:
            X = X * (rng.random(200) < 0.1) + 100.0 * (np.arange(200) % 7 == 0)
        expected = np.linalg.lstsq(X - X.mean(0), 2 * y - 1, rcond=1e-10)[0]
        assert_allclose(MSEClassifier().fit(form(X), y).coef_[0], expected, atol=1e-9)


@pytest.mark.parametrize("alpha", [1, 1e-9, 1e-15])
def test_iterations_cope_with_equal_rows_of_opposite_labels(alpha):
    X = sparse.random_array((10_100, 50_000), density=4e-4, format="csr", rng=0)
    y = np.arange(10_100) % 2
    X, y = sparse.vstack([X, X[:50]], "csr"), np.r_[y, 1 - y[:50]]
    mse = MSEClassifier(alpha).fit(X, y)
    residuals = 2 * y - 1 - mse.decision_function(X)
    assert_allclose(X.T @ residuals, alpha * mse.coef_[0], atol=1e-5)
