"""Independent checks in plain NumPy and SciPy, from the estimators' public attributes."""

from itertools import combinations

import clarabel
import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def kernel_matrix(A, B, kernel, gamma, coef0=0.0, degree=3):
    if kernel == "rbf":
        return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
    if kernel == "linear":
        return A @ B.T
    argument = gamma * A @ B.T + coef0
    return argument**degree if kernel == "poly" else np.tanh(argument)


def signs(y, classes):
    """One column of +1 and -1 for each hyperplane."""
    return np.where(y[:, None] == (classes[1:] if len(classes) == 2 else classes), 1.0, -1.0)


def svc_conditions(svc, X, y, weights=None):
    """The largest KKT violation and the summed dual objective, after checking feasibility."""
    X = np.asarray(X, dtype=float)
    X = X - X.mean(0) if svc.kernel == "linear" else X
    K = kernel_matrix(
        X, X[svc.support_], svc.kernel, svc.model_.kernel.gamma, svc.coef0, svc.degree
    )
    weights = np.ones(len(y)) if weights is None else weights
    coefficients = dense(svc.dual_coef_) * (-1 if len(svc.classes_) == 2 else 1)
    violation = objective = 0
    for a, b in combinations(range(len(svc.classes_)), 2):
        first, second = (y == svc.classes_[c] for c in (a, b))
        beta = np.zeros(len(y))
        beta[svc.support_] = (
            first[svc.support_] * coefficients[b - 1] + second[svc.support_] * coefficients[a]
        )
        rows = (first | second) & (weights > 0)
        side, products, beta = (
            np.where(first, 1, -1)[rows],
            K[rows] @ beta[svc.support_],
            beta[rows],
        )
        bound = svc.C * weights[rows] * np.where(side > 0, *svc.class_weight_[[a, b]])
        alpha = side * beta
        assert np.all((alpha >= 0) & (alpha <= bound * (1 + 1e-12)))
        assert abs(beta.sum()) <= 1e-9 * alpha.sum()
        below, above = alpha < bound * (1 - 1e-12), alpha > 0
        gradient = side - products
        rising, falling = np.where(side > 0, below, above), np.where(side > 0, above, below)
        violation = max(
            violation, gradient[rising].max(initial=-np.inf) - gradient[falling].min(initial=np.inf)
        )
        objective += alpha.sum() - beta @ products / 2
    return violation, objective


def linear_svm_gap(svm, X, y, weights=None):
    """The worst relative duality gap and the summed primal, after checking feasibility."""
    X = dense(X)
    cost = svm.C * (np.ones(len(y)) if weights is None else weights)
    centred = X - X.mean(0) if svm.fit_intercept else X
    gaps, total = [], 0
    for side, w, b, alpha in zip(
        signs(y, svm.classes_).T, svm.coef_, svm.intercept_, np.atleast_2d(svm.alpha_), strict=True
    ):
        slack = np.maximum(0, 1 - side * (X @ w + b))
        assert alpha.min() >= 0
        assert not svm.fit_intercept or abs(alpha @ side) <= 1e-9 * alpha.sum()
        dual = alpha.sum() - np.sum(((alpha * side) @ centred) ** 2) / 2
        if svm.loss == "hinge":
            assert np.all(alpha <= cost)
        else:
            dual -= np.sum(alpha[cost > 0] ** 2 / cost[cost > 0]) / 4
        primal = w @ w / 2 + cost @ slack ** (1 if svm.loss == "hinge" else 2)
        gaps.append((primal - dual) / primal)
        total += primal
    return max(gaps), total


def _margin_rows(X, side):
    return sparse.hstack([side[:, None] * X, side[:, None], sparse.eye(len(side))], format="csc")


def least_slack(X, side, weights=None):
    """By HiGHS, on standardised columns."""
    rows, features = X.shape
    X = (X - X.mean(0)) / np.where(np.ptp(X, axis=0) > 0, X.std(0), np.inf)
    costs = np.r_[np.zeros(features + 1), np.ones(rows) if weights is None else weights]
    bounds = [(None, None)] * (features + 1) + [(0, None)] * rows
    result = linprog(costs, -_margin_rows(X, side), -np.ones(rows), bounds=bounds)
    assert result.success
    return result.fun


def primal_qp(X, side, C, loss):
    """The optimum of the linear SVM, by Clarabel."""
    rows, features = X.shape
    hinge = loss == "hinge"
    P = sparse.diags(
        np.r_[np.ones(features), 0, np.full(rows, 0 if hinge else 2 * C)], format="csc"
    )
    q = np.r_[np.zeros(features + 1), np.full(rows, C if hinge else 0)]
    A = -sparse.vstack(
        [_margin_rows(X, side), sparse.eye(rows, rows + features + 1, features + 1)], format="csc"
    )
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    cones = [clarabel.NonnegativeConeT(2 * rows)]
    return (
        clarabel.DefaultSolver(P, q, A, np.r_[-np.ones(rows), np.zeros(rows)], cones, settings)
        .solve()
        .obj_val
    )


def assert_certificate(certificate, X, side):
    assert certificate.min() >= 0
    np.testing.assert_allclose([certificate[side > 0].sum(), certificate[side < 0].sum()], 1)
    difference = (certificate * side) @ (X - np.median(X, axis=0))
    assert np.all(np.abs(difference) <= 2e-9 * X.std(0) + 1e-300)
