import numpy as np
import pytest
from numpy.testing import assert_allclose

from ldfcore import SVC, LinearSVC, NystroemSVC
from oracles import kernel_matrix
from problems import blobs


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("classes", [2, 3])
def test_equals_a_linear_svm_on_the_explicit_features(kernel, classes):
    X, y = blobs(600, 4, classes)
    params = {"C": 3, "tol": 1e-10, "class_weight": "balanced"}
    svc = NystroemSVC(
        kernel=kernel, gamma=0.3, coef0=1, n_components=50, random_state=0, **params
    ).fit(X[:-99], y[:-99])
    K, among = (kernel_matrix(A, svc.components_, kernel, 0.3, 1) for A in (X, svc.components_))
    assert_allclose(
        svc.decision_function(X), np.squeeze(K @ svc.dual_coef_.T + svc.intercept_), atol=1e-8
    )
    features = np.linalg.solve(np.linalg.cholesky(among), K.T).T
    linear = LinearSVC(**params).fit(features[:-99], y[:-99])
    assert svc.summary_.objective == pytest.approx(linear.summary_.objective, rel=1e-8)
    assert_allclose(svc.decision_function(X), linear.decision_function(features), atol=1e-4)


def test_blocks_and_memory_maps_give_the_same_model(tmp_path):
    X = np.random.default_rng(0).normal(size=(20_000, 3)).astype(np.float32)
    y = np.sum(X**2, 1) > 2.4
    np.save(tmp_path / "X.npy", X)
    params = {"n_components": 100, "random_state": 0, "tol": 1e-9}
    held = NystroemSVC(**params).fit(X, y)
    streamed = NystroemSVC(cache_size=1, **params).fit(
        np.load(tmp_path / "X.npy", mmap_mode="r"), y
    )
    assert_allclose(streamed.decision_function(X), held.decision_function(X), atol=1e-3)
    assert held.score(X, y) >= SVC().fit(X, y).score(X, y) - 0.005
