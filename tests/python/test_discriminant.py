import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import discriminant_analysis
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_iris, load_wine

from ldfcore import LinearDiscriminantAnalysis as LDA
from ldfcore import fisher_criterion, generalized_eigh, scatter_matrices
from problems import blobs, read_npz


def within_rows(X, y):
    return X - np.array([X[y == c].mean(0) for c in np.unique(y)])[y]


def plain_lda(X, y, covariance, rows):
    """Log posteriors up to a constant, with the covariance given."""
    means = np.array([X[y == c].mean(0) for c in np.unique(y)]) - X.mean(0)
    weights = np.linalg.solve(covariance, means.T)
    return (
        (rows - X.mean(0)) @ weights
        - np.sum(means.T * weights, 0) / 2
        + np.log(np.bincount(y) / len(y))
    )


@given(
    st.integers(3, 700),
    st.sampled_from([1, 7, 33, 270]),
    st.sampled_from([np.array, np.asfortranarray, sparse.csr_array]),
)
def test_scatter_follows_its_definition(rows, features, form):
    X, y = blobs(rows, features, 3)
    X *= np.random.default_rng(0).random(X.shape) < (0.05 if rows % 2 else 1)
    scatter = scatter_matrices(form(X), y)
    inside, centred = within_rows(X, y), X - X.mean(0)
    assert_allclose(scatter.within, inside.T @ inside, atol=1e-9)
    assert_allclose(scatter.total, centred.T @ centred, atol=1e-9)
    assert_allclose(scatter.within + scatter.between, scatter.total, atol=1e-9)
    assert_array_equal(scatter.counts, np.bincount(y))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_scatter_survives_a_large_offset_and_merges(form):
    X, y = blobs(500, 6, 3)
    X = np.round(X * 1024) / 1024
    names = np.array(["c", "a", "b"])[np.sort(y)]
    whole = scatter_matrices(X, names)
    merged = scatter_matrices(form(X[:90] + 1e8), names[:90]).merge(
        scatter_matrices(form(X[90:] + 1e8), names[90:])
    )
    assert_allclose(scatter_matrices(form(X + 1e8), names).within, whole.within, atol=1e-9)
    assert_allclose(merged.total, whole.total, atol=1e-5)
    assert list(merged.classes) == ["a", "b", "c"]


@pytest.mark.parametrize("side", [1, 5, 150])
def test_generalized_eigh_agrees_with_scipy(side):
    A, B = np.random.default_rng(0).normal(size=(2, side, 2 * side))
    A, B = A @ A.T - side * np.eye(side), B @ B.T
    values, vectors = generalized_eigh(A, B)
    assert_allclose(values, scipy.linalg.eigh(A, B)[0][::-1], atol=1e-10)
    assert_allclose(A @ vectors, B @ vectors * values, atol=1e-9)
    assert_allclose(vectors.T @ B @ vectors, np.eye(side), atol=1e-10)


@pytest.mark.parametrize(
    "values",
    [np.zeros(9), np.repeat([5, 0, -5], 23), np.logspace(80, -80, 70)],
    ids=["zero", "tied", "graded"],
)
def test_generalized_eigh_on_degenerate_spectra(values):
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(len(values), len(values))))[0]
    for A in (Q * values @ Q.T, np.diag(values[::-1])):
        found, vectors = generalized_eigh(A, np.eye(len(A)))
        assert_allclose(found, values, atol=1e-13 * values[0])
        assert_allclose(vectors * found @ vectors.T, A, atol=1e-13 * values[0])
        assert_allclose(vectors.T @ vectors, np.eye(len(A)), atol=1e-13)


@pytest.mark.parametrize(
    ("A", "B", "cause"),
    [
        (np.eye(2), np.ones((2, 2)), "positive definite"),
        (np.tri(2), np.eye(2), "A is not symmetric"),
        (np.eye(2), np.eye(3), "square"),
    ],
)
def test_generalized_eigh_names_what_is_wrong(A, B, cause):
    with pytest.raises(ValueError, match=cause):
        generalized_eigh(A, B)


@pytest.mark.parametrize("classes", [2, 4])
def test_no_perturbation_raises_the_criterion(classes):
    X, y = blobs(200, 6, classes)
    lda = LDA().fit(X, y)
    best = fisher_criterion(lda.scalings_, X, y)
    assert best == pytest.approx(lda.eigenvalues_.prod())
    for noise in np.random.default_rng(0).normal(size=(50, *lda.scalings_.shape)):
        assert fisher_criterion(lda.scalings_ + 0.02 * noise, X, y) < best
    scatter = scatter_matrices(X, y)
    values = generalized_eigh(scatter.between, scatter.within)[0]
    assert_allclose(values, np.r_[lda.eigenvalues_, np.zeros(7 - classes)], atol=1e-12)


def test_iris_eigenvalues():
    assert_allclose(LDA().fit(*load_iris(return_X_y=True)).eigenvalues_, [32.19, 0.2854], rtol=2e-4)


@pytest.mark.parametrize(
    "data",
    [load_wine(return_X_y=True), blobs(300, 70), blobs(300, 2, 5)],
    ids=["wine", "two", "many"],
)
@pytest.mark.parametrize("skewed", [False, True])
def test_agrees_with_scikit_learn(data, skewed):
    X, y = data
    priors = np.arange(1, y.max() + 2) / np.arange(1, y.max() + 2).sum() if skewed else None
    ours = LDA(priors=priors).fit(X, y)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(priors=priors).fit(X, y)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    assert_allclose(np.exp(ours.predict_log_proba(X)), ours.predict_proba(X), atol=1e-12)
    assert_allclose(np.abs(ours.transform(X)), np.abs(theirs.transform(X)), atol=1e-8)
    for name in ("coef_", "intercept_", "means_", "xbar_", "priors_", "explained_variance_ratio_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8)


@pytest.mark.parametrize("features", [20, 200])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_shrinkage_in_both_spaces(features, form):
    X, y = blobs(60, features, 3)
    X = (
        (X + X[:, :1])
        * np.linspace(1, 30, features)
        * (np.random.default_rng(0).random(X.shape) < 0.4)
    )
    new = blobs(20, features, seed=1)[0]
    fixed = LDA(shrinkage=0.3, store_covariance=True).fit(form(X), y)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3).fit(
        X, y
    )
    assert_allclose(fixed.predict_proba(new), theirs.predict_proba(new), atol=1e-8)
    assert_allclose(fixed.covariance_, theirs.covariance_, atol=1e-8)
    assert_allclose(fixed.scalings_.T @ theirs.covariance_ @ fixed.scalings_, np.eye(2), atol=1e-8)

    inside = within_rows(X, y)
    amount = ledoit_wolf_shrinkage(inside / inside.std(0), assume_centered=True)
    covariance = (1 - amount) * inside.T @ inside / 60 + amount * np.diag(inside.var(0))
    automatic = LDA(shrinkage="auto").fit(form(X), y)
    assert automatic.summary_.shrinkage == pytest.approx(amount)
    assert_allclose(automatic.decision_function(new), plain_lda(X, y, covariance, new), atol=1e-7)


@pytest.mark.parametrize("features", [60, 300])
def test_singular_scatter_is_the_limit_of_vanishing_shrinkage(features):
    X, y = blobs(30, features, 3)
    X *= np.logspace(-3, 3, features)
    new = blobs(200, features, 3, seed=1)[0] * np.logspace(-3, 3, features)
    inside = within_rows(X, y)
    limit = plain_lda(X, y, inside.T @ inside / 30 + 1e-7 * np.diag(X.var(0)), new)
    lda = LDA().fit(X, y)
    assert lda.summary_.singular
    assert lda.score(X, y) == 1
    assert_array_equal(lda.predict(new), limit.argmax(1))


def test_a_feature_without_spread_within_classes_is_used():
    X, y = [[2], [2], [7], [7]], list("aabb")
    assert list(LDA().fit(X, y).predict(X)) == y


def test_a_redundant_one_hot_column_changes_nothing():
    X, y = blobs(500, 3, 3, distance=1)
    X = np.c_[X, np.eye(4)[np.random.default_rng(0).integers(4, size=500)]]
    assert_allclose(
        LDA().fit(X, y).predict_proba(X),
        LDA().fit(X[:, :-1], y).predict_proba(X[:, :-1]),
        atol=1e-7,
    )


def test_costs_move_the_threshold_to_the_bayes_point():
    X, y = blobs(400, 2, distance=1)
    lda = LDA(costs=[[0, 1], [9, 0]]).fit(X, y)
    assert_array_equal(lda.predict(X), lda.predict_proba(X)[:, 1] > 0.1)
    with pytest.raises(ValueError, match="costs must have the shape 2 x 2"):
        LDA(costs=np.ones((3, 3))).fit(X, y)


def test_partial_fit_equals_one_fit_when_classes_arrive_late():
    X, y = blobs(300, 5, 3)
    y = np.array(["z", "m", "a"])[y]
    order = np.argsort(y)[::-1]
    lda = LDA(shrinkage=0.1)
    for batch in np.array_split(order, 7):
        lda.partial_fit(X[batch], y[batch])
    whole = LDA(shrinkage=0.1).fit(X, y)
    assert_allclose(lda.transform(X), whole.transform(X), atol=1e-10)
    assert_allclose(
        LDA(shrinkage=0.1).fit(X[:99], y[:99]).partial_fit(X[99:], y[99:]).coef_, whole.coef_
    )
    with pytest.raises(ValueError, match="second pass"):
        LDA(shrinkage="auto").partial_fit(X, y)


def test_set_output_names_the_columns():
    X, y = load_iris(return_X_y=True, as_frame=True)
    frame = LDA(n_components=1).set_output(transform="pandas").fit_transform(X, y)
    assert list(frame.columns) == ["lineardiscriminantanalysis0"]


def test_two_large_sides_are_refused_at_once():
    X = sparse.eye(20_000, 100_000, format="csr")
    with pytest.raises(ValueError, match=r"3\.2 GB.*MSEClassifier"):
        LDA().fit(X, np.arange(20_000) % 2)


def test_gene_expression_is_fitted_without_error(data_folder):
    X, y = read_npz(data_folder, "srbct")
    assert LDA().fit(X, y).score(X, y) == 1
