"""The time to come within 1e-3 of each library's own optimum, beside LIBLINEAR.

Each library gets the loosest tolerance of a ladder that gets there. LIBLINEAR penalises the
intercept, so its optimum is that of our solver on X with a column of ones and no intercept.
"""

import time
from functools import partial

import numpy as np
from scipy import sparse
from sklearn import svm

import datasets
import ldfcore
from harness import OURS, Case, best_time

LADDER = (3, 1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6, 1e-8)
TIME_CAP = 2


def objective(data, C, loss, weights, intercepts, penalised):
    classes = np.unique(data.y)
    sides = np.where(data.y[:, None] == classes[-len(weights) :], 1, -1)
    slacks = np.maximum(0, 1 - sides * (data.X @ weights.T + intercepts))
    norm = np.sum(weights**2) + penalised * np.sum(intercepts**2)
    return float(norm / 2 + C * np.sum(slacks ** (1 if loss == "hinge" else 2)))


def with_ones(X):
    ones = np.ones((X.shape[0], 1))
    return sparse.hstack([X, ones], "csr") if sparse.issparse(X) else np.c_[X, ones]


def optima(data, C, loss):
    """With a free intercept and with a penalised one, each certified to 3e-5."""
    svc = partial(ldfcore.LinearSVC, C=C, loss=loss, tol=3e-5)
    fits = svc().fit(data.X, data.y), svc(fit_intercept=False).fit(with_ones(data.X), data.y)
    return data, [fit.summary_.objective for fit in fits]


def estimator(make, data, C, loss):
    def fit(tol):
        model = make(C=C, loss=loss, tol=tol, max_iter=10**7).fit(data.X, data.y)
        return model.coef_, model.intercept_

    return fit


def official(solver, data, C, loss):
    """Its conversion of the data is not timed."""
    from liblinear import liblinearutil

    classes, y = np.unique(data.y, return_inverse=True)
    problem = liblinearutil.problem(y.astype(float), sparse.csr_matrix(data.X), bias=1)

    def fit(tol):
        model = liblinearutil.train(problem, f"-s {solver} -c {C} -e {tol} -B 1 -q")
        planes, labels = (1 if len(classes) == 2 else len(classes)), model.get_labels()
        w = np.ctypeslib.as_array(model.w, (model.nr_feature + 1, planes)).T
        w = w * (1 if labels[0] == 1 else -1) if planes == 1 else w[np.argsort(labels)]
        return np.pad(w[:, :-1], [(0, 0), (0, data.X.shape[1] - model.nr_feature)]), w[:, -1]

    return fit


def measure(library, penalised, C, loss, loaded):
    """Yields a lower bound before each try, which stands if the time cap ends that try.

    Our tolerance is the gap itself, so our ladder starts at 0.1.
    """
    data, best = loaded
    yield {"scoring": True}  # The cap does not run while the data is converted.
    fit, start, longest = library(data, C, loss), time.perf_counter(), 0.0
    for tol in LADDER[3:] if not penalised else LADDER:
        yield {"fit_s": longest, "unfinished_since": time.time()}
        seconds, found = best_time(partial(fit, tol), most=1)
        longest = max(longest, seconds)
        excess = objective(data, C, loss, *found, penalised) / best[penalised] - 1
        if excess <= 1e-3:
            if time.perf_counter() - start < TIME_CAP / 4:
                seconds = min(seconds, best_time(partial(fit, tol), 0.2)[0])
            yield {"fit_s": seconds, "tol": tol, "excess": excess}
            return
    yield {"failed": "never within 1e-3"}


def case(name, load, C, loss):
    peers = {
        "sklearn dual": partial(estimator, partial(svm.LinearSVC, dual=True, random_state=0)),
        "liblinear dual": partial(official, 3 if loss == "hinge" else 1),
    }
    if loss != "hinge":
        peers |= {
            "sklearn primal": partial(estimator, partial(svm.LinearSVC, dual=False)),
            "liblinear primal": partial(official, 2),
        }
    contenders = {OURS: partial(measure, partial(estimator, ldfcore.LinearSVC), False, C, loss)}
    contenders |= {
        peer: partial(measure, library, True, C, loss) for peer, library in peers.items()
    }
    return Case(
        f"{name} {loss[:5]} C={C}",
        lambda: optima(load(), C, loss),
        contenders,
        time_cap=TIME_CAP,
        patience=3,
        race=True,
    )


def cases(folder):
    if folder is None:
        loaders = {
            "clusters": lambda: datasets.clusters(50_000, 30),
            "documents": lambda: datasets.documents(10_000, 30_000),
        }
    else:
        names = ("a9a", "w8a", "ijcnn1", "cod-rna", "reuters", "news20", "usps", "covtype15k")
        loaders = {name: partial(datasets.load, folder, name) for name in names}
        loaders["mnist"] = lambda: datasets.load(folder, "mnist").map(lambda X: X / 255)
    return [
        case(name, load, C, loss)
        for name, load in loaders.items()
        for loss in ("hinge", "squared_hinge")
        for C in (0.1, 1, 100)
    ]


def growth(folder):
    def seconds(loss, data):
        return {"fit_s": best_time(lambda: ldfcore.LinearSVC(loss=loss).fit(data.X, data.y))[0]}

    return [
        Case(
            f"{rows}x50 {loss[:5]}",
            partial(datasets.clusters, rows, 50),
            {OURS: partial(seconds, loss)},
        )
        for loss in ("hinge", "squared_hinge")
        for rows in (100_000, 1_000_000)
    ]
