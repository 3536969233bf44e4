"""LDA and least squares, beside each of scikit-learn's solvers."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV

import datasets
import ldfcore
from harness import OURS, Case, best_time, time_fit

ALPHAS = np.logspace(-2, 4, 7)


def measure(make, data):
    figures, model = time_fit(lambda: make().fit(data.X, data.y), budget=1)
    figures["train_accuracy"] = model.score(data.X, data.y)
    return {**figures, "accuracy": model.score(data.X_test, data.y_test)}


def measure_use(make, data):
    model = make().fit(data.X, data.y)
    calls = {
        f"{method}{suffix}_s": partial(getattr(model, method), rows)
        for method in ("predict", "transform")
        for suffix, rows in (("", data.X), ("_one_row", data.X[:1]))
    }
    return {name: best_time(call, 0.3, most=300)[0] for name, call in calls.items()}


def bare_product(data):
    return time_fit(lambda: data.X.T @ data.X)[0]


def sets(folder, wide_only=False):
    if folder is None:
        wide = {"clusters 100x5000": lambda: datasets.clusters(100, 5000)}
        tall = {
            "digits": datasets.digits,
            "clusters 50000x200": lambda: datasets.clusters(50_000, 200, 5),
        }
    else:
        wide = {name: partial(datasets.load, folder, name) for name in ("srbct", "leukemia")}
        tall = {
            name: partial(datasets.load, folder, name)
            for name in ("svmguide2", "letter", "ijcnn1", "usps", "mnist")
        }
    return (wide if wide_only else tall | wide).items()


def contest(folder, makers, how=measure, **options):
    """A peer counts unless it failed, however well it fits: that can only favour it."""
    contenders = {name: partial(how, make) for name, make in makers.items()}
    return [Case(name, load, contenders, time_cap=12) for name, load in sets(folder, **options)]


def lda(folder, shrinkage=None):
    solvers = ("lsqr", "eigen") if shrinkage else ("svd", "lsqr", "eigen")
    peers = {solver: partial(LinearDiscriminantAnalysis, solver, shrinkage) for solver in solvers}
    ours = partial(ldfcore.LinearDiscriminantAnalysis, shrinkage=shrinkage)
    return contest(folder, {OURS: ours, **peers}, wide_only=bool(shrinkage))


def lda_shrinkage(folder):
    return lda(folder, "auto")


def lda_use(folder):
    return contest(
        folder,
        {OURS: ldfcore.LinearDiscriminantAnalysis, "svd": LinearDiscriminantAnalysis},
        measure_use,
    )


def lda_floor(folder):
    contenders = {
        OURS: partial(measure, ldfcore.LinearDiscriminantAnalysis),
        "X.T @ X": bare_product,
    }
    return [
        Case(name, load, contenders)
        for name, load in sets(folder)
        if name in ("mnist", "clusters 50000x200")
    ]


def mse(folder):
    peers = {
        solver: partial(RidgeClassifier, 1.0, solver=solver) for solver in ("lsqr", "cholesky")
    }
    cases = contest(folder, {OURS: partial(ldfcore.MSEClassifier, 1.0), **peers})
    return cases + [
        replace(cases[0], name=name, load=partial(datasets.load, folder, name), race=True)
        for name in (("reuters", "news20") if folder else ())
    ]


def mse_leave_one_out(folder):
    return contest(
        folder,
        {
            OURS: partial(ldfcore.MSEClassifier, ALPHAS),
            "RidgeCV": partial(RidgeClassifierCV, ALPHAS),
        },
    )
