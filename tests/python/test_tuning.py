import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut, ShuffleSplit
from sklearn.preprocessing import MinMaxScaler

from ldfcore import SVC, SVCCV
from problems import blobs, read_npz


@pytest.mark.parametrize("features", [4, 120], ids=["own kernels", "shared kernels"])
@pytest.mark.parametrize(
    ("classes", "search", "params"),
    [
        (2, {}, {}),
        (
            3,
            {"cv": ShuffleSplit(12, random_state=0), "scoring": "f1_macro"},
            {"class_weight": "balanced"},
        ),
        (2, {"cv": 3, "scoring": "roc_auc"}, {}),
        (3, {"cv": KFold(3)}, {}),
        (3, {"cv": 3, "scoring": "neg_log_loss"}, {"probability": True, "random_state": 0}),
    ],
    ids=["default", "shuffle", "auc", "folds that lack a class", "probability"],
)
def test_scores_equal_grid_search(features, classes, search, params):
    X, y = blobs(240, features, classes)
    X, y = X[np.argsort(y, kind="stable")], np.array(["p", "q", "r"])[np.sort(y)]
    grid = {"C": [10, 0.1, 1], "gamma": [0.1 / features, 1 / features]}
    ours = SVCCV(grid["C"], grid["gamma"], tol=1e-8, **search, **params).fit(X, y)
    theirs = GridSearchCV(SVC(tol=1e-8, **params), {**grid, "kernel": ["rbf"]}, **search).fit(X, y)
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    # Calibration stops its folds early, where rounding can end them a step apart.
    tolerance = 0.02 if "probability" in params else 1e-9
    for name in ("mean_test_score", "split1_test_score"):
        assert_allclose(ours.cv_results_[name], theirs.cv_results_[name], atol=tolerance)
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=tolerance)
    assert_array_equal(
        ours.predict(X), SVC(tol=1e-8, **params, **ours.best_params_).fit(X, y).predict(X)
    )


def test_takes_kernels_groups_and_sparse_input():
    X, y = blobs(60, 3)
    X = sparse.csr_matrix(X)
    groups = np.arange(60) // 10
    ours = SVCCV([1], [0.5], ["linear", "poly", "rbf"], cv=GroupKFold(3), tol=1e-8).fit(
        X, y, groups=groups
    )
    theirs = GridSearchCV(
        SVC(gamma=0.5, tol=1e-8), {"kernel": ["linear", "poly", "rbf"]}, cv=GroupKFold(3)
    ).fit(X, y, groups=groups)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert SVCCV([1], [0.5], cv=LeaveOneOut()).fit(X, y).n_splits_ == 60


def test_the_default_grid_follows_the_scale():
    X, y = blobs(200, 3)
    plain, scaled = SVCCV().fit(X, y), SVCCV().fit(1024 * X, y)
    assert len(plain.cv_results_["params"]) == 36
    assert scaled.best_params_["gamma"] * 1024**2 == pytest.approx(plain.best_params_["gamma"])
    assert scaled.best_score_ == plain.best_score_


def test_the_default_grid_matches_the_libsvm_guide(data_folder):
    (X, y), (X_test, y_test) = (
        read_npz(data_folder, "svmguide1"),
        read_npz(data_folder, "svmguide1.t"),
    )
    X, X_test = map(MinMaxScaler((-1, 1)).fit(X).transform, (X, X_test))
    assert SVCCV().fit(X, y).score(X_test, y_test) >= 0.964
