"""Optimality on awkward random problems. LDFCORE_PROBLEMS=2000 makes it a long sweep."""

import os
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import ldfcore
from oracles import linear_svm_gap, signs, svc_conditions
from problems import awkward

COUNT = int(os.environ.get("LDFCORE_PROBLEMS", "120"))


def check_svc(X, given, y, weights, rng):
    kernel = str(rng.choice(["linear", "poly", "rbf", "rbf", "sigmoid"]))
    gamma = "scale" if kernel == "poly" or rng.random() < 0.5 else 10 ** rng.uniform(-4, 2)
    svc = ldfcore.SVC(
        kernel=kernel, gamma=gamma, coef0=rng.choice([0, 1]), C=10 ** rng.uniform(-3, 4)
    )
    with warnings.catch_warnings():
        # A cube of features far from zero can be beyond float64, and must then say so.
        warnings.simplefilter("ignore" if kernel == "poly" and X.min() > 10 else "error")
        svc.fit(given, y, weights)
    assert svc.summary_.status != "converged" or svc_conditions(svc, X, y, weights)[0] <= 1.1e-3


def check_linear_svc(X, given, y, weights, rng):
    loss = str(rng.choice(["hinge", "squared_hinge"]))
    svm = ldfcore.LinearSVC(loss=loss, C=10 ** rng.uniform(-3, 4), fit_intercept=rng.random() < 0.8)
    assert linear_svm_gap(svm.fit(given, y, weights), X, y, weights)[0] <= 1.01e-4


def check_mse(X, given, y, weights, rng):
    mse = ldfcore.MSEClassifier(rng.choice([0, 1e-3, 10])).fit(given, y, weights)
    residuals = weights[:, None] * (signs(y, mse.classes_) - X @ mse.coef_.T - mse.intercept_)
    scales = np.maximum(X.std(0), 1e-9)[:, None] * weights.sum()
    assert_allclose(
        ((X - X.mean(0)).T @ residuals - mse.alpha * mse.coef_.T) / scales, 0, atol=1e-6
    )
    assert_allclose(residuals.sum(0) / weights.sum(), 0, atol=1e-6)


def check_lda(X, given, y, weights, rng):
    lda = ldfcore.LinearDiscriminantAnalysis(shrinkage=rng.uniform(1e-3, 1)).fit(given, y, weights)
    means = np.array([np.average(X[y == c], 0, weights[y == c]) for c in lda.classes_])
    pooled = (X - means[y]).T * weights @ (X - means[y]) / weights.sum()
    gaps = means[1:] - means[0] if len(means) == 2 else means - np.average(X, 0, weights)
    if not lda.summary_.singular:
        covariance = (1 - lda.shrinkage) * pooled + lda.shrinkage * np.trace(pooled) / len(
            pooled
        ) * np.eye(len(pooled))
        assert_allclose(lda.coef_ @ covariance, gaps, atol=1e-7 * np.abs(gaps).max() + 1e-12)


def check_ho_kashyap(X, given, y, weights, rng):
    model = ldfcore.HoKashyap(tol=1e-12).fit(given, y, weights)
    sides = signs(y, model.classes_)
    pulls = (
        weights[:, None] * sides * np.maximum(0, 1 - sides * (X @ model.coef_.T + model.intercept_))
    )
    standardised = np.c_[(X - X.mean(0)) / np.maximum(X.std(0), 1e-9), np.ones(len(X))]
    assert_allclose(standardised.T @ pulls / weights.sum(), 0, atol=1e-6)


def check_nystroem(X, given, y, weights, rng):
    svc = ldfcore.NystroemSVC(C=10 ** rng.uniform(-2, 3), n_components=20, random_state=0).fit(
        given, y, weights
    )
    slacks = np.maximum(
        0, 1 - signs(y, svc.classes_) * svc.decision_function(X).reshape(len(X), -1)
    )
    primal = np.sum(0.5 / np.square(svc.margin_)) + svc.C * np.sum(weights @ slacks**2)
    assert primal == pytest.approx(svc.summary_.objective, rel=1e-6)


@pytest.mark.parametrize(
    "check", [check_svc, check_linear_svc, check_mse, check_lda, check_ho_kashyap, check_nystroem]
)
def test_results_satisfy_their_optimality_conditions(check):
    failures = []
    for seed in range(COUNT):
        X, y, weights = awkward(seed, most_rows=1500 if seed % 10 == 0 else 150)
        rng = np.random.default_rng(seed)
        given = [np.array, np.asfortranarray, sparse.csr_matrix][seed % 3](X)
        try:
            check(X, given, y, weights, rng)
        except (AssertionError, Warning) as failure:
            failures.append((seed, X.shape, str(failure)[:200]))
    assert not failures
