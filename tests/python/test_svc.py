import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.preprocessing import MinMaxScaler

from ldfcore import SVC, LinearSVC, NotSeparableError
from oracles import kernel_matrix, primal_qp, svc_conditions
from problems import XOR, blobs, read_npz, with_gap

KERNELS = ["linear", "poly", "rbf", "sigmoid"]


def documents(rows=900, classes=3):
    """Sparse rows with both common and rare features."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    X = rng.random((rows, 1500)) * (rng.random((rows, 1500)) < 8 / np.arange(8, 1508))
    X[np.arange(rows), y] += 0.7
    return X, y


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_libsvm(kernel, classes):
    X, y = blobs(300, 5, classes)
    params = {
        "kernel": kernel,
        "gamma": 0.02,
        "coef0": -1 if kernel == "sigmoid" else 0.1,  # Either way the dual is convex.
        "C": 3,
        "tol": 1e-8,
        "class_weight": {0: 2},
    }
    ours, theirs = SVC(**params).fit(X, y), svm.SVC(**params, break_ties=True).fit(X, y)
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    for name in ("n_support_", "support_vectors_", "class_weight_", "shape_fit_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=2e-2)
    for model in (ours, theirs):
        model.set_params(break_ties=False)
    assert_array_equal(ours.predict(3 * X[::-1] - X), theirs.predict(3 * X[::-1] - X))
    for shape in ("ovr", "ovo"):
        scores = [
            m.set_params(decision_function_shape=shape).decision_function(X) for m in (ours, theirs)
        ]
        assert_allclose(*scores, atol=1e-4)
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)


@pytest.mark.parametrize("C", [0.01, 10, 1000, 30000])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_converged_is_true_in_float64(kernel, C):
    X, y = blobs(2000, 4, distance=1.5)
    svc = SVC(kernel=kernel, C=C, coef0=1).fit(X.astype(np.float32), y)
    violation, objective = svc_conditions(svc, X.astype(np.float32), y)
    assert violation <= 1.1e-3
    assert svc.summary_.kkt_violation == pytest.approx(max(violation, 0), abs=2e-5)
    assert svc.summary_.objective == pytest.approx(objective, rel=1e-5)
    assert 0 <= svc.summary_.gap < 0.01


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_rows_train_and_predict(kernel, dtype):
    X, y = documents(1500, 2)
    X = X.astype(dtype)
    svc = SVC(kernel=kernel, gamma=0.05, C=10, coef0=0.2).fit(sparse.csr_matrix(X), y)
    assert svc_conditions(svc, X, y)[0] <= 1.1e-3
    expected = (
        kernel_matrix(X.astype(float), X[svc.support_].astype(float), kernel, 0.05, 0.2)
        @ svc.dual_coef_.toarray()[0]
    )
    for form in (X, sparse.csr_array(X)):
        assert_allclose(
            svc.decision_function(form),
            expected + svc.intercept_,
            atol=2e-3 if dtype == np.float32 else 1e-9,
        )


@pytest.mark.parametrize(
    "data",
    [blobs(3000, 6), blobs(2400, 200, 3), documents(2400)],
    ids=["narrow", "cached", "sparse"],
)
def test_threads_and_layout_change_nothing(data):
    X, y = data
    fits = [
        SVC(C=10, n_jobs=n, cache_size=4).fit(order(X), y)
        for n, order in [(1, np.array), (2, np.asfortranarray), (5, np.array)]
    ]
    for other in fits[1:]:
        assert_array_equal(other.dual_coef_, fits[0].dual_coef_)
        assert_array_equal(other.decision_function(X), fits[0].decision_function(X))


@pytest.mark.parametrize(
    "options",
    [{"cache_size": 0.01}, {"cache_size": 1.5}, {"cache_size": 8000}, {"shrinking": False}],
)
def test_cache_and_shrinking_keep_the_optimum(options):
    X, y = blobs(2000, 150)
    svc = SVC(C=10, **options).fit(X, y)
    violation, objective = svc_conditions(svc, X, y)
    assert violation <= 1.1e-3
    assert objective == pytest.approx(SVC(C=10, tol=1e-6).fit(X, y).summary_.objective, rel=1e-5)
    if options.get("cache_size") == 8000:
        assert svc.summary_.cache_hit_rate > 0.3


@pytest.mark.parametrize("data", [blobs(403, 150, 7), documents(403, 7)], ids=["dense", "sparse"])
def test_many_small_classes_share_their_blocks_correctly(data):
    assert svc_conditions(SVC(C=10).fit(*data), *data)[0] <= 1.1e-3


def test_precomputed_and_callable_kernels_equal_the_formula():
    X, y = blobs(900, 3, 3)
    expected = SVC(gamma=0.5, tol=1e-8).fit(X, y).decision_function(X[:50])

    def kernel(A, B):
        return kernel_matrix(A, B, "rbf", 0.5)

    assert_allclose(
        SVC(kernel=kernel, tol=1e-8).fit(X, y).decision_function(X[:50]), expected, atol=1e-6
    )
    svc = SVC(kernel="precomputed", tol=1e-8).fit(kernel(X, X), y)
    assert_allclose(svc.decision_function(kernel(X[:50], X)), expected, atol=1e-6)
    with pytest.raises(ValueError, match="square"):
        svc.fit(X, y)
    with pytest.raises(ValueError, match="not symmetric"):
        svc.fit(np.triu(kernel(X, X)), y)


def test_a_callable_kernel_takes_text():
    words = ["aab", "aba", "baa", "ccd", "cdc", "dcc"]
    svc = SVC(kernel=lambda A, B: [[len(set(a) & set(b)) for b in B] for a in A])
    assert list(svc.fit(words, [0, 0, 0, 1, 1, 1]).predict(["ab", "dc"])) == [0, 1]


@pytest.mark.parametrize("rows", [40, 1500])
def test_hard_margin_is_half_the_gap(rows):
    X, y = with_gap(rows, 3, gap=0.2)
    svc = SVC(kernel="linear", C=np.inf, tol=1e-8).fit(X, y)
    assert svc.margin_ == pytest.approx(0.1, rel=1e-6)
    assert svc.score(X, y) == 1


@pytest.mark.parametrize("data", [XOR, blobs(300), blobs(3000)], ids=["xor", "small", "large"])
@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_hard_margin_refuses_inseparable_data(data, kernel):
    with pytest.raises(NotSeparableError):
        SVC(kernel=kernel, degree=1, C=np.inf).fit(*data)


def test_hard_gaussian_margin_fails_only_on_contradictions():
    X, y = blobs(200, 2)
    assert SVC(C=np.inf, gamma=5).fit(X, y).score(X, y) == 1
    with pytest.raises(NotSeparableError):
        SVC(C=np.inf, gamma=5).fit(np.r_[X, X[:1]], np.r_[y, 1 - y[0]])


def test_linear_kernel_reaches_the_optimum_of_the_linear_solver():
    X, y = blobs(600, 5)
    optimum = primal_qp(X, 2.0 * y - 1, 2, "hinge")
    assert SVC(kernel="linear", C=2).fit(X, y).summary_.objective == pytest.approx(
        optimum, rel=1e-6
    )
    assert LinearSVC(C=2, loss="hinge").fit(X, y).summary_.objective == pytest.approx(
        optimum, rel=1e-4
    )


def test_unscaled_polynomial_ends():
    X = np.array([[3, 3e5], [4, 3e5]])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        svc = SVC(kernel="poly", degree=2, gamma=0.5).fit(X, [0, 1])
    assert svc.summary_.iterations < 1000
    assert list(svc.predict(X)) == [0, 1] or "standardise" in str(caught[0].message)


def test_huge_scale_with_random_labels_converges_in_few_steps():
    rng = np.random.default_rng(0)
    X, y = 1e4 * rng.normal(size=(30, 2)), rng.integers(2, size=30)
    svc = SVC(kernel="linear").fit(X, y)
    assert svc.summary_.iterations < 20_000
    assert svc_conditions(svc, X, y)[0] <= 1.1e-3


def test_close_rows_far_from_the_centre_keep_their_distance():
    X, y = blobs(200, 2)
    X[:, 0] += 1e9 * (np.arange(200) // 20)
    svc = SVC(gamma=1).fit(X, y)
    assert svc_conditions(svc, X, y)[0] <= 1.1e-3
    assert_allclose(
        svc.decision_function(X),
        kernel_matrix(X, svc.support_vectors_, "rbf", 1) @ svc.dual_coef_[0] + svc.intercept_,
        atol=1e-5,
    )


@pytest.mark.parametrize("C", [1, np.inf])
def test_a_timestamp_column_leaves_the_linear_margin_intact(C):
    X, y = blobs(150, 2, distance=9)
    X = np.c_[X, 1.7e9 + 86400 * np.random.default_rng(0).random(150)]
    svc = SVC(kernel="linear", C=C).fit(X, y)
    assert np.min((2 * y - 1) * svc.decision_function(X)) == pytest.approx(1, abs=1.1e-3)
    assert_allclose(X @ svc.coef_[0] + svc.intercept_, svc.decision_function(X), atol=1e-9)


def test_probabilities_keep_the_accuracy_with_two_rows_a_class():
    X, y = load_digits(return_X_y=True)
    scores = [SVC(probability=p).fit(X[:20], y[:20]).score(X, y) for p in (True, False)]
    assert scores[0] >= scores[1] - 0.02


def test_overflow_names_the_kernel_parameters():
    X, y = blobs()
    with pytest.raises(ValueError, match=r"degree=40, gamma=1e\+10"):
        SVC(kernel="poly", degree=40, gamma=1e10).fit(X, y)
    with pytest.raises(ValueError, match="degree=5"):
        SVC(kernel="poly", degree=5).fit(X, y).predict(1e100 * X)


def test_an_unreachable_tolerance_is_reported_as_a_stall():
    with pytest.warns(ConvergenceWarning, match="stalled.*kkt_violation"):
        svc = SVC(tol=1e-20, C=100).fit(*blobs(400))
    assert svc.fit_status_ == 1


@given(st.integers(0, 2**16), st.sampled_from(KERNELS), st.floats(-2, 3))
def test_duplicate_rows_act_as_weights(seed, kernel, log_c):
    X, y = blobs(30, 3, seed=seed)
    counts = np.random.default_rng(seed).integers(1, 4, size=30)
    repeated = SVC(kernel=kernel, gamma=0.1, C=10**log_c).fit(X.repeat(counts, 0), y.repeat(counts))
    weighted = SVC(kernel=kernel, gamma=0.1, C=10**log_c).fit(X, y, counts)
    assert svc_conditions(repeated, X.repeat(counts, 0), y.repeat(counts))[0] <= 1.1e-3
    assert repeated.summary_.objective == pytest.approx(weighted.summary_.objective, rel=1e-4)


def test_warm_start_saves_steps_and_survives_other_data():
    X, y = blobs(1500, 5, 3)
    svc = SVC(C=10, warm_start=True).fit(X, y)
    cold = svc.summary_.iterations
    assert svc.fit(X, y).summary_.iterations < cold / 10
    for data in [(X, y), blobs(200, 5, 3, seed=1), blobs(100, 2)]:
        assert svc_conditions(svc.set_params(C=2).fit(*data), *data)[0] <= 1.1e-3


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_agree_with_predict_under_balanced_weights(classes):
    X, y = blobs(20 * classes, 2, classes, distance=1)
    keep = (y == 0) | (np.arange(len(y)) < 7 * classes)
    svc = SVC(probability=True, class_weight="balanced", random_state=0).fit(X[keep], y[keep])
    probabilities, scores = svc.predict_proba(X), svc.decision_function(X)
    assert_allclose(probabilities.sum(1), 1)
    assert_array_equal(probabilities.argmax(1), svc.predict(X))
    assert_array_equal(scores > 0 if classes == 2 else scores.argmax(1), svc.predict(X))
    assert_array_equal(svc.fit(X[keep], y[keep]).predict_proba(X), probabilities)
    assert not hasattr(SVC(), "predict_proba")


@pytest.mark.parametrize(
    "data", [blobs(3000, 6), load_digits(return_X_y=True)], ids=["blobs", "digits"]
)
def test_probabilities_are_as_good_as_scikit_learns(data):
    X, y = data
    models = (
        SVC(probability=True, random_state=0),
        CalibratedClassifierCV(svm.SVC(), ensemble=False),
    )
    ours, theirs = (log_loss(y[1::3], m.fit(X[::3], y[::3]).predict_proba(X[1::3])) for m in models)
    assert ours <= 1.02 * theirs


@pytest.mark.parametrize(
    ("name", "scaled", "C", "gamma", "right"),
    [
        ("svmguide1", False, 1, "auto", 2677),
        ("svmguide1", True, 1, "auto", 3846),
        ("svmguide1", True, 2, 2, 3875),
        ("svmguide3", False, 1, "auto", 1),
        ("svmguide3", True, 1, "auto", 5),
        ("svmguide3", True, 128, 0.125, 36),
    ],
)
def test_reproduces_the_libsvm_guide(data_folder, name, scaled, C, gamma, right):
    (X, y), (X_test, y_test) = read_npz(data_folder, name), read_npz(data_folder, f"{name}.t")
    if scaled:
        X, X_test = map(MinMaxScaler((-1, 1)).fit(X).transform, (X, X_test))
    assert abs(np.sum(SVC(C=C, gamma=gamma).fit(X, y).predict(X_test) == y_test) - right) <= 2
