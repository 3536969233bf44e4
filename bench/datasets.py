"""The benchmark's data: named files from a folder, or bundled and generated sets."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import StandardScaler, normalize


@dataclass(frozen=True)
class Data:
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray

    def map(self, change) -> "Data":
        return replace(self, X=change(self.X), X_test=change(self.X_test))

    def dense(self) -> "Data":
        return self.map(lambda X: X.toarray() if sparse.issparse(X) else X)

    def standardised(self) -> "Data":
        return self.map(StandardScaler().fit(self.X).transform)

    def head(self, rows: int) -> "Data":
        return replace(self, X=self.X[:rows].copy(), y=self.y[:rows])


def _read(path: Path):
    with np.load(path) as file:
        if "X" in file:
            return np.ascontiguousarray(file["X"], dtype=np.float64), file["y"]
        parts = (file["data"].astype(np.float64), file["indices"], file["indptr"])
        return sparse.csr_matrix(parts, shape=tuple(file["shape"])), file["y"]


def _shuffled(X, y, test=None) -> Data:
    """Without a test split, the first 10,000 training rows are scored."""
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    return Data(X, y, *(test or (X[:10_000], y[:10_000])))


def load(folder: Path, name: str) -> Data:
    """NAME.npz, shuffled and in float64, with NAME.t.npz as its test split if there is one."""
    test = folder / f"{name}.t.npz"
    return _shuffled(*_read(folder / f"{name}.npz"), _read(test) if test.exists() else None)


def digits() -> Data:
    return _shuffled(*datasets.load_digits(return_X_y=True))


def cancer() -> Data:
    return _shuffled(*datasets.load_breast_cancer(return_X_y=True)).standardised()


def clusters(rows: int, features: int, classes: int = 2, per_class: int = 2) -> Data:
    """Gaussian clusters, several a class, with 5,000 further rows to test on."""
    X, y = datasets.make_classification(
        rows + 5000,
        features,
        n_informative=min(features, 12),
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=per_class,
        random_state=0,
    )
    return Data(X[:rows], y[:rows], X[rows:], y[rows:])


def documents(rows: int, words: int, classes: int = 2) -> Data:
    """Unit rows of 60 Zipf-distributed words, some of which depend on the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows + 2000)
    ranks = (words ** rng.random((len(y), 60))).astype(int)
    ranks[:, :10] = ranks[:, :10] * (2 * y[:, None] + 3) % words
    entries = (np.ones(ranks.size), (np.arange(len(y)).repeat(60), ranks.ravel()))
    X = normalize(sparse.csr_matrix(entries, shape=(len(y), words)).sqrt())
    return Data(X[:rows], y[:rows], X[rows:], y[rows:])
