"""The perceptron beside scikit-learn's, and the separability methods beside HiGHS."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn.linear_model import Perceptron

import datasets
import ldfcore
from harness import OURS, Case, best_time, time_fit

PASSES = 10


def our_perceptron(data):
    figures, model = time_fit(
        lambda: ldfcore.Perceptron(multiclass="ovr", max_iter=PASSES).fit(data.X, data.y)
    )
    # Ours stops early on separable data, so its time is scaled up to the same number of passes.
    figures["fit_s"] *= PASSES / model.n_iter_
    return {**figures, "accuracy": model.score(data.X_test, data.y_test)}


def their_perceptron(data):
    figures, model = time_fit(
        lambda: Perceptron(max_iter=PASSES, tol=None, n_jobs=-1).fit(data.X, data.y)
    )
    return {**figures, "accuracy": model.score(data.X_test, data.y_test)}


def perceptron(folder):
    names = ("cod-rna", "ijcnn1", "letter", "usps", "mnist", "a9a", "reuters", "news20")
    loaders = (
        {name: partial(datasets.load, folder, name) for name in names}
        if folder
        else {"digits": datasets.digits, "documents": lambda: datasets.documents(20_000, 30_000)}
    )
    return [
        Case(name, load, {OURS: our_perceptron, "scikit-learn": their_perceptron})
        for name, load in loaders.items()
    ]


def our_lp(data):
    figures, model = time_fit(lambda: ldfcore.LPClassifier().fit(data.X, data.y), budget=0.5)
    figures["verdict_s"], verdict = best_time(
        lambda: ldfcore.check_separability(data.X, data.y), 0.5
    )
    return {**figures, "objective": model.summary_.objective, "separable": verdict.separable}


def highs(method, data):
    rows, features = data.X.shape
    side = sparse.diags(np.where(data.y == data.y.max(), 1.0, -1.0))
    A = -sparse.hstack(
        [side @ sparse.csr_matrix(data.X), side @ np.ones((rows, 1)), sparse.eye(rows)], "csc"
    )
    costs = np.r_[np.zeros(features + 1), np.ones(rows)]
    bounds = np.c_[np.where(costs > 0, 0, -np.inf), np.full(len(costs), np.inf)]
    figures, result = time_fit(
        lambda: linprog(costs, A, -np.ones(rows), bounds=bounds, method=method)
    )
    return {**figures, "verdict_s": figures["fit_s"], "objective": float(result.fun)}


def lp(folder):
    names = ("magic04", "ijcnn1", "a9a", "mushrooms", "leukemia")
    loaders = (
        {name: partial(datasets.load, folder, name) for name in names}
        if folder
        else {
            "breast cancer": datasets.cancer,
            "clusters 10000x20": lambda: datasets.clusters(10_000, 20),
        }
    )
    contenders = {
        OURS: our_lp,
        **{method: partial(highs, method) for method in ("highs-ipm", "highs-ds")},
    }
    large = Case("clusters 1000000x50", lambda: datasets.clusters(1_000_000, 50), {OURS: our_lp})
    return [
        *(Case(name, load, contenders, time_cap=15, race=True) for name, load in loaders.items()),
        large,
    ]
