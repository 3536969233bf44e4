"""Kernel SVM fit and predict, beside scikit-learn and scikit-learn-intelex."""

import importlib
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

import datasets
from harness import OURS, Case, best_time, time_fit

MODULES = {OURS: "ldfcore", "intelex": "sklearnex.svm", "scikit-learn": "sklearn.svm"}


def dual_objective(model, data, gamma):
    """Recomputed in float64 from the public attributes, in the same way for every library."""
    coefficients = model.dual_coef_
    coefficients = coefficients.toarray() if sparse.issparse(coefficients) else coefficients
    vectors = data.X[model.support_]
    classes = np.searchsorted(model.classes_, data.y[model.support_])
    total = 0.0
    for a, b in combinations(range(len(model.classes_)), 2):
        beta = (classes == a) * coefficients[b - 1] + (classes == b) * coefficients[a]
        rows, beta = vectors[beta != 0], beta[beta != 0]
        total += np.abs(beta).sum()
        for top in range(0, len(beta), 2000):
            block = slice(top, top + 2000)
            total -= beta[block] @ rbf_kernel(rows[block], rows, gamma=gamma) @ beta / 2
    return float(total)


def measure(library, C, gamma, data):
    # The peers get ten times their default cache; we keep ours.
    cache = {} if library == OURS else {"cache_size": 2000}
    svc = partial(importlib.import_module(MODULES[library]).SVC, C=C, gamma=gamma, **cache)
    figures, model = time_fit(lambda: svc().fit(data.X, data.y))
    yield {**figures, "scoring": True}  # A peer that has come this far is not stopped.
    figures["predict_s"], predicted = best_time(lambda: model.predict(data.X_test), budget=1)
    figures["accuracy"] = float(np.mean(predicted == data.y_test))
    if gamma == "scale":
        gamma = 1 / (data.X.shape[1] * data.X.var())
    yield {**figures, "objective": dual_objective(model, data, gamma)}


def case(name, load, C, gamma="scale"):
    return Case(
        name, load, {library: partial(measure, library, C, gamma) for library in MODULES}, race=True
    )


def cases(folder):
    if folder is None:
        return [
            case("digits", datasets.digits, 10),
            case("breast cancer", datasets.cancer, 1),
            case("clusters 20000x10", lambda: datasets.clusters(20_000, 10), 10),
            case("clusters 5000x300", lambda: datasets.clusters(5000, 300, classes=5), 10),
            case("documents, CSR", lambda: datasets.documents(5000, 30_000), 10, 1),
        ]
    load = partial(datasets.load, folder)
    return [
        case("svmguide1", lambda: load("svmguide1").standardised(), 2),
        case("magic04", lambda: load("magic04").standardised(), 10),
        case("a9a, dense", lambda: load("a9a").dense(), 1, 0.05),
        case("w8a, dense", lambda: load("w8a").dense(), 10, 0.05),
        case("ijcnn1", lambda: load("ijcnn1"), 32, 2),
        case("cod-rna", lambda: load("cod-rna"), 10),
        case("letter", lambda: load("letter").standardised(), 10),
        case("covtype15k", lambda: load("covtype15k").standardised(), 100),
        case("usps", lambda: load("usps"), 10),
        case("mnist 20000", lambda: load("mnist").head(20_000).map(lambda X: X / 255), 10),
        case("a9a, CSR", lambda: load("a9a"), 1, 0.05),
        case("w8a, CSR", lambda: load("w8a"), 10, 0.05),
        case("reuters, CSR", lambda: load("reuters"), 10, 1),
        case("news20 5000, CSR", lambda: load("news20").head(5000), 10, 1),
    ]


def large(folder):
    if folder is None:
        return []
    whole = case("mnist 60000", lambda: datasets.load(folder, "mnist").map(lambda X: X / 255), 10)
    return [replace(whole, contenders={OURS: whole.contenders[OURS]})]


def rate(features, data):
    """Counts only the products, not the exponentials that the kernel loop also computes."""
    X = np.random.default_rng(0).normal(size=(20_000, features)).astype(np.float32)
    model = importlib.import_module(OURS).SVC(C=0.01).fit(X[:4000], np.arange(4000) % 2)
    ours = 2e-9 * X.size * len(model.support_) / best_time(lambda: model.predict(X), 0.5)[0]
    square = np.ones((3000, 3000), np.float32)
    product = 2e-9 * 3000**3 / best_time(lambda: square @ square, 0.5)[0]
    return {"GFLOPS": ours, "matrix_product_GFLOPS": product, "share": ours / product}


def kernel_rate(folder):
    return [Case(f"{d} features", lambda: None, {OURS: partial(rate, d)}) for d in (16, 123, 784)]
