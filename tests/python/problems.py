"""Seeded inputs."""

import numpy as np
from scipy import sparse

import ldfcore

XOR = np.array([[0.0, 0], [1, 1], [0, 1], [1, 0]]), np.array([0, 0, 1, 1])


def blobs(rows=120, features=4, classes=2, distance=2.0, seed=0):
    """Unit Gaussians whose centres are `distance` along their own axes."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    X = rng.normal(size=(rows, features))
    X[np.arange(rows), y % features] += distance * (1 + y // features)
    return X, y


def with_gap(rows, features, gap, seed=0):
    """Separable by a random hyperplane, which the closest rows are `gap` apart across."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    normal = np.linalg.qr(rng.normal(size=(features, 1)))[0][:, 0]
    y = np.arange(rows) % 2
    along = np.abs(X @ normal) * (np.arange(rows) >= min(rows, 6 * features)) + gap / 2
    return X + np.outer((2 * y - 1) * along - X @ normal, normal), y


def awkward(seed, most_rows=150):
    """Random shape, scales, offsets, duplicates, constant and dependent columns, and weights."""
    rng = np.random.default_rng(seed)
    rows, features = int(rng.integers(6, most_rows)), int(rng.choice([1, 2, 3, 5, 9, 20, 40, 160]))
    X, y = blobs(rows, features, int(rng.choice([2, 2, 3])), rng.choice([0, 1, 3, 8]), seed)
    if rng.random() < 0.25:
        X = np.round(X) if rng.random() < 0.5 else X * (rng.random(X.shape) < 0.2)
    if rng.random() < 0.3:
        X[rng.integers(rows, size=rows // 3)] = X[rng.integers(rows, size=rows // 3)]
    if rng.random() < 0.2:
        X[:, -1] = 3
    if rng.random() < 0.2 and features > 2:
        X[:, 1] = X[:, 0] - 2 * X[:, 2]
    if rng.random() < 0.3:
        X = X * 2.0 ** rng.integers(-7, 8, size=features if rng.random() < 0.5 else 1)
    if rng.random() < 0.2:
        X = X + 128
    weights = rng.choice([0, 0.1, 1, 7], size=rows) if rng.random() < 0.3 else np.ones(rows)
    weights[:3] = 1
    return X, y, weights


def read_npz(folder, name):
    with np.load(folder / f"{name}.npz") as file:
        if "X" in file:
            return file["X"].astype(float), file["y"]
        parts = file["data"], file["indices"], file["indptr"]
        return sparse.csr_matrix(parts, shape=file["shape"]), file["y"]


def classifiers():
    """One of each, at tolerances tight enough to compare fits."""
    return [
        ldfcore.SVC(tol=1e-9),
        ldfcore.SVC(kernel="linear", tol=1e-9),
        ldfcore.SVCCV([1, 10], [0.1], cv=2, tol=1e-9),
        ldfcore.NystroemSVC(n_components=30, random_state=0, tol=1e-12),
        ldfcore.NystroemSVC(kernel="linear", random_state=0, tol=1e-12),
        ldfcore.LinearSVC(tol=1e-12),
        ldfcore.LinearSVC(loss="hinge", tol=1e-11),
        ldfcore.LinearDiscriminantAnalysis(),
        ldfcore.LinearDiscriminantAnalysis(shrinkage="auto"),
        ldfcore.MSEClassifier(),
        ldfcore.MSEClassifier(alpha="auto"),
        ldfcore.Perceptron(),
        ldfcore.HoKashyap(),
        ldfcore.LPClassifier(),
    ]
