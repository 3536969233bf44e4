import os

import dask.array as da
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import ldfcore
from problems import blobs


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize(
    "estimator",
    [
        ldfcore.LinearDiscriminantAnalysis(shrinkage="auto"),
        ldfcore.MSEClassifier(alpha=1),
        ldfcore.LinearSVC(tol=1e-12, class_weight="balanced"),
        ldfcore.NystroemSVC(n_components=40, random_state=0, tol=1e-12),
    ],
    ids=repr,
)
def test_equals_the_fit_in_memory(client, estimator):
    X, y = blobs(3000, 5, 3)
    X, y = X[np.argsort(y)] + 1e4, np.array(["b", "c", "a"])[np.sort(y)]
    weights = np.arange(3000) // 400 % 3
    spread = ldfcore.dask.fit(
        clone(estimator), da.from_array(X, (300, 3)), da.from_array(y, 1000), weights
    )
    whole = clone(estimator).fit(X, y, weights)
    assert list(spread.classes_) == ["a", "b", "c"]
    assert_allclose(spread.decision_function(X), whole.decision_function(X), atol=1e-5)


def test_rows_stay_on_the_workers_and_one_may_die(client, tmp_path):
    X, y = blobs(2000, 4)
    client_process, reads = os.getpid(), tmp_path / "reads"
    reads.touch()

    def read(chunk):
        assert os.getpid() != client_process
        with reads.open("ab") as log:
            log.write(b".")
            log.flush()
            if log.tell() == 10:  # In the third pass.
                os._exit(1)
        return chunk

    chunks = da.from_array(X, (500, 4)).map_blocks(read, meta=X[:0])
    svm = ldfcore.dask.fit(ldfcore.LinearSVC(tol=1e-12), chunks, y)
    assert reads.stat().st_size > 10
    assert_allclose(svm.coef_, ldfcore.LinearSVC(tol=1e-12).fit(X, y).coef_, atol=1e-6)


def test_grid_search_runs_on_the_cluster(client):
    X, y = blobs()
    search = GridSearchCV(ldfcore.SVC(n_jobs=1), {"C": [0.1, 10]}, n_jobs=-1)
    with joblib.parallel_config(backend="dask"):
        remote = search.fit(X, y).best_score_
    assert remote == search.set_params(n_jobs=1).fit(X, y).best_score_


def test_names_what_it_cannot_fit(client):
    X, y = blobs()
    chunks = da.from_array(X, (50, 4))
    with pytest.raises(TypeError, match="SVC cannot be fitted"):
        ldfcore.dask.fit(ldfcore.SVC(), chunks, y)
    with pytest.raises(ValueError, match="squared hinge"):
        ldfcore.dask.fit(ldfcore.LinearSVC(loss="hinge"), chunks, y)
    with pytest.raises(ValueError, match="NaN"):
        ldfcore.dask.fit(ldfcore.MSEClassifier(), chunks * np.nan, y)
