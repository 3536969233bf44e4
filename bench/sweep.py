"""Corners of shape, layout, kernel and parameters, beside scikit-learn."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
from scipy import sparse
from sklearn import discriminant_analysis, linear_model, preprocessing, svm
from sklearn.model_selection import GridSearchCV

import datasets
import ldfcore
from harness import OURS, Case, best_time, time_fit

SVC = ldfcore.SVC, svm.SVC
METHODS = {
    "svc": SVC,
    "lda": (ldfcore.LinearDiscriminantAnalysis, discriminant_analysis.LinearDiscriminantAnalysis),
    "mse": (partial(ldfcore.MSEClassifier, 1.0), linear_model.RidgeClassifier),
    "linear svc": (ldfcore.LinearSVC, svm.LinearSVC),
    "perceptron": (
        partial(ldfcore.Perceptron, max_iter=10),
        partial(linear_model.Perceptron, max_iter=10, tol=None),
    ),
}


def gaussians(rows, features, classes=2, rare=None):
    rng = np.random.default_rng(1)
    y = np.arange(rows) % classes if rare is None else np.arange(rows) % rare == 0
    X = (
        rng.normal(size=(rows, features))
        + 2 * rng.normal(size=(classes, features))[1 * y] / features**0.5
    )
    return datasets.Data(X, y, X[:2000], y[:2000])


def medium(change=np.asarray):
    return gaussians(3000, 30).map(change)


INPUTS = {
    "100x2": partial(gaussians, 100, 2),
    "100x100000": partial(gaussians, 100, 100_000),
    "1000x1000": partial(gaussians, 1000, 1000),
    "100 classes": partial(gaussians, 3000, 20, 100),
    "1 in 200": partial(gaussians, 20_000, 10, rare=200),
    "float32": partial(medium, np.float32),
    "fortran": partial(medium, np.asfortranarray),
    "frame": partial(medium, pd.DataFrame),
    "full csr": partial(medium, sparse.csr_matrix),
    "text csr": partial(datasets.documents, 2000, 100_000, 4),
    "1000000x5": partial(gaussians, 1_000_000, 5),
}
#: Where scikit-learn refuses the input or needs hours.
LEFT_OUT = {("lda", "full csr"), ("lda", "text csr"), ("svc", "1000000x5")}
PARAMETERS = [
    {"kernel": "linear"},
    {"kernel": "poly"},
    {"kernel": "sigmoid"},
    {"C": 1e-4},
    {"C": 1e4},
    {"gamma": 1e-6},
    {"gamma": 1e-3, "C": 1e5},
    {"gamma": 1e3},
    {"gamma": 1e7},
]


def measure(make, data):
    seconds, model = best_time(lambda: make().fit(data.X, data.y), 0.3, most=10)
    figures = {"fit_s": seconds}
    yield {**figures, "scoring": True}  # The cap is for the fit alone.
    for name, rows in (("predict_s", data.X_test), ("predict_one_row_s", data.X_test[:1])):
        figures[name] = best_time(partial(model.predict, rows), 0.03)[0]
    yield {**figures, "accuracy": model.score(data.X_test, data.y_test)}


def timed(call, data):
    return {"fit_s": best_time(lambda: call(data), 1, most=10)[0]}


def case(name, load, pair, how=measure):
    return Case(
        name, load, {OURS: partial(how, pair[0]), "peer": partial(how, pair[1])}, time_cap=3
    )


def with_gram(data):
    return replace(data, X=data.X @ data.X.T / 30, X_test=data.X_test @ data.X.T / 30)


def pencil(side):
    rows = np.random.default_rng(0).normal(size=(2, side, 2 * side))
    return rows @ rows.transpose(0, 2, 1)


def busy(svc, data):
    search = GridSearchCV(svc(), {"C": [1, 3, 10]}, cv=4, n_jobs=2).fit(data.X[:99], data.y[:99])
    return timed(lambda data: search.fit(data.X, data.y), data)


def cases(folder):
    return [
        *(
            case(f"{method} {name}", load, pair)
            for method, pair in METHODS.items()
            for name, load in INPUTS.items()
            if (method, name) not in LEFT_OUT
        ),
        *(
            case(
                "svc " + " ".join(f"{k}={v}" for k, v in params.items()),
                medium,
                [partial(svc, **params) for svc in SVC],
            )
            for params in PARAMETERS
        ),
        case(
            "svc precomputed",
            lambda: with_gram(medium()),
            [partial(svc, kernel="precomputed") for svc in SVC],
        ),
        replace(case("svc in a busy grid", medium, SVC, busy), time_cap=20),
        *(
            case(
                f"generalized_eigh {side}",
                partial(pencil, side),
                [lambda m: ldfcore.generalized_eigh(*m), lambda m: scipy.linalg.eigh(*m)],
                timed,
            )
            for side in (20, 600, 2000)
        ),
        case(
            "polynomial map",
            medium,
            [
                lambda d: ldfcore.PolynomialMap(3).fit_transform(d.X),
                lambda d: preprocessing.PolynomialFeatures(3).fit_transform(d.X),
            ],
            timed,
        ),
    ]


def sizes(folder):
    """Time and memory at a usual size and at ten times that."""

    def fit(make, data):
        return {
            "input_MB": data.X.nbytes / 2**20,
            **time_fit(lambda: make().fit(data.X, data.y), most=1)[0],
        }

    methods = {
        "SVC": (ldfcore.SVC, 20_000),
        "SVCCV": (ldfcore.SVCCV, 1000),
        "NystroemSVC": (ldfcore.NystroemSVC, 50_000),
        "LinearSVC hinge": (partial(ldfcore.LinearSVC, loss="hinge"), 100_000),
        "LDA": (ldfcore.LinearDiscriminantAnalysis, 100_000),
        "MSE auto": (partial(ldfcore.MSEClassifier, "auto"), 100_000),
        "Perceptron": (METHODS["perceptron"][0], 100_000),
        "HoKashyap": (ldfcore.HoKashyap, 100_000),
        "LPClassifier": (ldfcore.LPClassifier, 100_000),
    }
    return [
        Case(f"{name} {rows}x50", partial(gaussians, rows, 50), {OURS: partial(fit, make)})
        for name, (make, usual) in methods.items()
        for rows in (usual, 10 * usual)
    ]
