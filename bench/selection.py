"""Grid search, probabilities and the Nystroem approximation."""

import importlib
import time
from functools import partial

import numpy as np
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import datasets
import ldfcore
from harness import OURS, Case, time_fit
from svc import MODULES


def sets(folder):
    if folder is None:
        return {"digits": datasets.digits, "clusters 3000x10": lambda: datasets.clusters(3000, 10)}
    load = partial(datasets.load, folder)
    return {
        "svmguide1": lambda: load("svmguide1").standardised(),
        "usps": lambda: load("usps"),
        "magic04 8000": lambda: load("magic04").head(8000).standardised(),
    }


def search(library, data):
    """The grid is SVCCV's default one."""
    Cs, gammas = 4.0 ** np.arange(-1, 5), 4.0 ** np.arange(-2, 4) / (data.X.shape[1] * data.X.var())
    if library is None:
        model = ldfcore.SVCCV(Cs, gammas)
    else:
        svc = importlib.import_module(MODULES[library]).SVC(
            cache_size=200 if library == OURS else 2000
        )
        # Starts the worker processes, so that this is not timed.
        GridSearchCV(svc, {"C": [1, 2]}, n_jobs=2).fit(data.X[:300], data.y[:300])
        model = GridSearchCV(svc, {"C": Cs, "gamma": gammas}, n_jobs=2)
    yield {"fit_s": 0.0, "unfinished_since": time.time()}
    figures, _ = time_fit(lambda: model.fit(data.X, data.y))
    yield {"fit_s": figures["fit_s"], "best_score": float(model.best_score_)}


def grid(folder, libraries=("scikit-learn", "intelex")):
    contenders = {OURS: partial(search, None)} | {
        f"grid of {name}": partial(search, name) for name in libraries
    }
    return [
        Case(name, load, contenders, time_cap=10, patience=16)
        for name, load in sets(folder).items()
    ]


def grid_of_ours(folder):
    return grid(folder, [OURS])


def calibrated(make, data):
    figures, model = time_fit(lambda: make().fit(data.X, data.y))
    figures["log_loss"] = log_loss(data.y_test, model.predict_proba(data.X_test))
    if isinstance(model, ldfcore.SVC):
        figures["plain_fits"] = (
            figures["fit_s"] / time_fit(lambda: ldfcore.SVC(C=10).fit(data.X, data.y))[0]["fit_s"]
        )
    return figures


def probability(folder):
    contenders = {
        OURS: partial(calibrated, partial(ldfcore.SVC, C=10, probability=True, random_state=0)),
        "scikit-learn": partial(
            calibrated, partial(CalibratedClassifierCV, svm.SVC(C=10), ensemble=False, n_jobs=2)
        ),
    }
    return [Case(name, load, contenders) for name, load in sets(folder).items()]


def approximate(library, data):
    params = {
        "gamma": 1 / (data.X.shape[1] * data.X.var()),
        "n_components": 1000,
        "random_state": 0,
    }
    model = (
        ldfcore.NystroemSVC(**params)
        if library == OURS
        else make_pipeline(Nystroem(**params), svm.LinearSVC())
    )
    figures, _ = time_fit(lambda: model.fit(data.X, data.y))
    return {**figures, "accuracy": model.score(data.X_test, data.y_test)}


def nystroem(folder):
    return [
        Case(
            f"clusters {rows}x20",
            partial(datasets.clusters, rows, 20, per_class=8),
            {library: partial(approximate, library) for library in libraries},
        )
        for rows, libraries in [(200_000, [OURS, "scikit-learn"]), (1_000_000, [OURS])]
    ]
