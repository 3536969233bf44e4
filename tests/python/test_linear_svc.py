import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ldfcore import LinearSVC, NotSeparableError
from oracles import linear_svm_gap, primal_qp
from problems import XOR, blobs, read_npz, with_gap

pytestmark = pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])


@pytest.mark.parametrize("C", [0.01, 1, 1000])
@pytest.mark.parametrize("shape", [(300, 5), (60, 200)])
def test_reaches_the_optimum_of_a_qp_solver(shape, C, loss):
    X, y = blobs(*shape)
    side = 2.0 * y - 1
    svm = LinearSVC(C=C, loss=loss, tol=1e-10).fit(X, y)
    assert svm.summary_.objective == pytest.approx(primal_qp(X, side, C, loss), rel=1e-6)
    assert_allclose(svm.coef_[0], (svm.alpha_ * side) @ X, atol=1e-5)
    margins = side * svm.decision_function(X)
    assert_allclose(svm.slack_, np.maximum(0, 1 - margins), atol=1e-12)
    assert_array_equal(svm.support_, np.flatnonzero(svm.alpha_))
    assert np.all(svm.alpha_[margins > 1 + 1e-4] == 0)
    inside = margins < 1 - 1e-4
    assert_allclose(
        svm.alpha_[inside], C if loss == "hinge" else 2 * C * svm.slack_[inside], rtol=1e-3
    )


def sparse_rows(rows, features, scales=1.0):
    X = sparse.random_array((rows, features), density=20 / features, format="csr", rng=0) * scales
    return X.tocsr(), X @ np.random.default_rng(0).normal(size=features) + np.sin(
        np.arange(rows)
    ) > 1


def beside_large_columns(X, y):
    large = np.random.default_rng(0).lognormal(size=(len(y), 3)) * [1e2, 1e4, 1e6]
    return sparse.hstack([X, large], "csr"), y


ROUTES = {
    "newton": lambda: blobs(5000, 10, 3),
    "unscaled": lambda: (blobs(3000, 12)[0] * np.logspace(-3, 5, 12) + 1e4, np.arange(3000) % 2),
    "working set": lambda: blobs(6000, 300, distance=4),
    "sample space": lambda: (1e3 * blobs(300, 500, 3)[0], np.arange(300) % 3),
    "coordinates": lambda: sparse_rows(3100, 6000),
    "unscaled sparse": lambda: sparse_rows(3100, 3000, np.logspace(0, 2, 3000)),
    "damped columns": lambda: beside_large_columns(*sparse_rows(3100, 6000)),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_reported_gap_is_true_on_every_route(route, fit_intercept, loss):
    X, y = ROUTES[route]()
    svm = LinearSVC(loss=loss, fit_intercept=fit_intercept).fit(X, y)
    gap, objective = linear_svm_gap(svm, X, y)
    assert gap <= 1.001e-4
    assert svm.summary_.gap == pytest.approx(gap, abs=1e-7)
    assert svm.summary_.objective == pytest.approx(objective)


def test_repeated_rows_with_opposite_labels_take_few_passes(loss):
    X, y = sparse_rows(3100, 6000)
    X, y = sparse.vstack([X, X[:20]], "csr"), np.r_[y, ~y[:20]]
    svm = LinearSVC(C=1000, loss=loss, tol=1e-8).fit(X, y)
    assert linear_svm_gap(svm, X, y)[0] <= 1.1e-8
    # One variable at a time, each of these pairs would need C |x|^2 = 7,000 passes.
    assert svm.n_iter_ < 3500


@pytest.mark.parametrize(("rows", "features", "gap"), [(40, 2, 0.5), (2000, 20, 1e-3)])
def test_hard_margin_has_the_width_of_the_gap(rows, features, gap, loss):
    X, y = with_gap(rows, features, gap)
    svm = LinearSVC(C=np.inf, loss=loss, tol=1e-7).fit(X, y)
    assert 2 / np.linalg.norm(svm.coef_) == pytest.approx(gap, rel=1e-6) == 2 * svm.margin_
    assert svm.margin_on(X, y) == pytest.approx(gap / 2, rel=1e-6)
    with pytest.raises(NotSeparableError):
        svm.fit(*XOR)


def test_huge_values_converge(loss):
    X, y = blobs(100, 3, distance=9)
    assert LinearSVC(loss=loss).fit(1e12 * X, y).score(1e12 * X, y) == 1


def test_the_intercept_is_free(loss):
    X, y = blobs(100, 1, distance=0)
    X = 0.3 * X + 1000 + 5 * y[:, None]
    assert LinearSVC(loss=loss).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("route", ["newton", "coordinates"])
def test_warm_start_saves_iterations(route, loss):
    X, y = ROUTES[route]()
    svm = LinearSVC(loss=loss, warm_start=True)
    cold = svm.fit(X, y).n_iter_
    assert svm.fit(X, y).n_iter_ < cold / 2
    assert (
        linear_svm_gap(svm.set_params(C=2).fit(X[:500], y[:500]), X[:500], y[:500])[0] <= 1.001e-4
    )


@pytest.mark.parametrize("name", ["covtype15k", "magic04", "svmguide1"])
def test_raw_data_converges(data_folder, name, loss):
    X, y = read_npz(data_folder, name)
    assert linear_svm_gap(LinearSVC(loss=loss).fit(X, y), X, y)[0] <= 1.001e-4
