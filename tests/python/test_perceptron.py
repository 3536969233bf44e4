import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from ldfcore import Perceptron
from problems import blobs, with_gap


@pytest.mark.parametrize("seed", range(10))
def test_mistakes_stay_within_novikoffs_bound(seed):
    X, y = with_gap(200, 5, gap=0.05 * (1 + seed), seed=seed)
    perceptron = Perceptron(random_state=seed, max_iter=20_000).fit(X, y)
    assert perceptron.separable_ is True
    assert perceptron.score(X, y) == 1
    assert perceptron.summary_.mistakes <= (1 + np.sum(X**2, 1).max()) / (0.025 * (1 + seed)) ** 2


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "params",
    [{}, {"rule": "batch"}, {"average": True}, {"multiclass": "ovr"}, {"margin": 5.0}],
    ids=str,
)
def test_every_variant_separates(params, classes, form):
    X, y = blobs(150, 4, classes, distance=7)
    perceptron = Perceptron(**params).fit(form(X), y)
    assert perceptron.separable_ is True
    assert perceptron.history_[-1] == 0
    assert perceptron.margin_on(X, y) > 0
    if classes == 2:
        assert np.min((2 * y - 1) * perceptron.decision_function(X)) > params.get("margin", 0)


@pytest.mark.parametrize("classes", [2, 3])
def test_passes_equal_scikit_learns(classes):
    X, y = blobs(100, 4, classes)
    ours, theirs = (
        Perceptron(shuffle=False, multiclass="ovr"),
        linear_model.Perceptron(shuffle=False),
    )
    for model in (ours, theirs):
        for batch in np.array_split(np.arange(100), 3) * 2:
            model.partial_fit(X[batch], y[batch], classes=np.arange(classes))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-10)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_keslers_update_and_its_average(form):
    X, y = blobs(60, 3, 5)
    weights, total = np.zeros((2, 5, 4))
    for row, own in zip(np.c_[X, np.ones(60)], y, strict=True):
        scores = weights @ row
        rival = np.argmax(np.where(np.arange(5) == own, -np.inf, scores))
        if scores[own] <= scores[rival]:
            weights[[own, rival]] += [row, -row]
        total += weights
    for average, expected in [(False, weights), (True, total / 60)]:
        perceptron = Perceptron(shuffle=False, average=average).partial_fit(form(X), y)
        assert_allclose(np.c_[perceptron.coef_, perceptron.intercept_], expected, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_empty_columns_change_nothing(classes):
    X, y = blobs(90, 4, classes, distance=7)
    X[:, 3] += 1000
    wide = np.zeros((90, 5000))
    wide[:, 700::1100] = X
    narrow, spread = (
        Perceptron(average=True).fit(rows, y).partial_fit(rows, y)
        for rows in (X, sparse.csr_matrix(wide))
    )
    assert_allclose(spread.decision_function(wide), narrow.decision_function(X), atol=1e-6)


def test_at_its_limit_it_warns_and_keeps_the_best_pass():
    X, y = blobs(300, 3)
    stepwise = Perceptron(shuffle=False)
    errors = [np.sum(stepwise.partial_fit(X, y).predict(X) != y) for _ in range(30)]
    with pytest.warns(ConvergenceWarning, match="check_separability"):
        perceptron = Perceptron(shuffle=False, max_iter=30).fit(X, y)
    assert perceptron.separable_ is None
    assert (
        np.sum(perceptron.predict(X) != y)
        == perceptron.summary_.errors
        == min(errors)
        < max(errors)
    )
    assert_allclose(perceptron.history_, stepwise.history_)
    assert perceptron.history_[-1] == pytest.approx(
        np.maximum(0, (1 - 2 * y) * stepwise.decision_function(X)).sum()
    )


def test_distance_and_margin_of_a_linear_model():
    X, y = blobs(90, 3, 3, distance=8)
    perceptron = Perceptron().fit(X, y)
    w, scores = perceptron.coef_, perceptron.decision_function(X)
    assert_allclose(perceptron.distance(X), scores / np.linalg.norm(w, axis=1))
    leads = [
        np.min(scores[y == a, a] - scores[y == a, b]) / np.linalg.norm(w[a] - w[b])
        for a in range(3)
        for b in range(3)
        if a != b
    ]
    assert perceptron.margin_on(X, y) == pytest.approx(min(leads))
