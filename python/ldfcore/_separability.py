"""The methods that end with a separating hyperplane or with a proof that there is none."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval, StrOptions

from . import _native
from ._base import ITERATIVE, POSITIVE, Constraints, LinearClassifier, row_if_single
from ._inputs import Array, Floats, MatrixLike
from ._scatter import labelled_rows


class _Decider(LinearClassifier):
    model_: _native.LinearModel
    separable_: bool | None
    class_separable_: list[bool | None]
    certificate_: Floats | None

    def _take_results(self, summary: dict[str, Any]) -> None:
        super()._take_results(summary)
        self.separable_ = summary.pop("separable")
        self.class_separable_ = summary.pop("class_separable")
        certificate = summary.pop("certificate")
        self.certificate_ = None if certificate is None else row_if_single(certificate)


class HoKashyap(_Decider):
    """Minimises ``|Ya - b|^2`` over the hyperplane a and the margins ``b >= 1``.

    Parameters
    ----------
    method : {"newton", "classic"}, default="newton"
        Both have the same minimum. Newton's method reaches it in a few steps.
    eta0 : float, default=0.9
        The classic method's rate, in (0, 1].
    tol : float, default=1e-6
        A certificate is sought once a step lowers the criterion by at most this share of it.
    max_iter : int, default=-1
        -1 means 100,000.
    time_limit, verbose, n_jobs
        As for `SVC`.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_, summary_
    separable_, class_separable_, certificate_
        See `Separability`.
    b_ : ndarray of shape (n_samples,) or (n_classes, n_samples)
    history_ : ndarray
        The criterion after each step.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **ITERATIVE,
        "method": [StrOptions({"newton", "classic"})],
        "eta0": [Interval(Real, 0, 1, closed="right")],
        "tol": POSITIVE,
    }
    _native_fit = _native.fit_ho_kashyap
    _results = ("history",)
    history_: Floats

    def __init__(
        self,
        *,
        method: str = "newton",
        eta0: float = 0.9,
        tol: float = 1e-6,
        max_iter: int = -1,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.eta0 = eta0
        self.tol = tol
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        return {"classic": self.method == "classic", "rate": self.eta0, "tolerance": self.tol}

    def _take_results(self, summary: dict[str, Any]) -> None:
        self.b_ = row_if_single(summary.pop("b"))
        super()._take_results(summary)

    def _cure(self, status: str) -> str:
        return 'Use method="newton".' if self.method == "classic" else super()._cure(status)


class LPClassifier(_Decider):
    """The hyperplane of least total slack, ``sum(max(0, 1 - y g(x)))``, by linear programming.

    Parameters
    ----------
    tol : float, default=1e-8
        The relative duality gap that counts as converged.
    max_iter, time_limit, verbose, n_jobs
        As for `SVC`.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_
    separable_, class_separable_, certificate_
        See `Separability`.
    summary_ : Summary
        Has also ``objective`` (the total slack) and ``gap``.
    """

    _parameter_constraints: ClassVar[Constraints] = {**ITERATIVE, "tol": POSITIVE}
    _native_fit = _native.fit_lp

    def __init__(
        self,
        *,
        tol: float = 1e-8,
        max_iter: int = -1,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.tol = tol
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        return {"tolerance": self.tol}


@dataclass(frozen=True, eq=False)
class Separability:
    """A verdict, checked on the rows that it is about. Each class is tried against the rest.

    Attributes
    ----------
    separable : bool or None
        None if it is undecided.
    class_separable : list of bool or None
        The same for each hyperplane.
    classes : ndarray
    coef, intercept
        If separable, ``X @ coef + intercept`` is positive exactly for the second class. With more
        classes, `coef` has a row for each.
    certificate : ndarray of shape (n_samples,) or (n_classes, n_samples), or None
        If not separable, weights that are not negative, sum to 1 on each side, and give both sides
        the same mean to within 1e-9 standard deviations. A separable class has a row of zeros.
    """

    separable: bool | None
    class_separable: list[bool | None]
    classes: Array
    coef: Floats | None = None
    intercept: float | Floats | None = None
    certificate: Floats | None = None

    def __bool__(self) -> bool:
        return self.separable is True


def check_separability(
    X: MatrixLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    time_limit: float | None = None,
    n_jobs: int | None = None,
) -> Separability:
    """Decide whether a hyperplane separates the classes, and return the proof."""
    codes, rows, settings = labelled_rows(X, y, sample_weight, n_jobs)
    model, verdict = _native.check_separability(*rows, **settings, time_limit=time_limit)
    certificate = verdict.pop("certificate")
    if verdict["separable"]:
        verdict["coef"] = np.array(row_if_single(model.weights))
        verdict["intercept"] = row_if_single(model.intercepts)
    elif certificate is not None:
        verdict["certificate"] = row_if_single(certificate)
    return Separability(classes=codes.decode(model.classes), **verdict)
