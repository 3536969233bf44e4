"""The linear support vector classifier."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import StrOptions

from . import _native
from ._base import (
    CLASS_WEIGHT,
    COST,
    ITERATIVE,
    POSITIVE,
    Constraints,
    LinearClassifier,
    row_if_single,
)
from ._inputs import Array, Floats


class LinearSVC(LinearClassifier):
    """Minimises ``|w|^2 / 2 + C sum(loss)``, one class against the rest, on data of any scaling.

    The intercept is not penalised.

    Parameters
    ----------
    C : float, default=1.0
        ``inf`` asks for a hard margin, and raises `NotSeparableError` if there is none.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
    tol : float, default=1e-4
        The relative duality gap that counts as converged.
    fit_intercept : bool, default=True
    class_weight : dict, "balanced" or None, default=None
    warm_start : bool, default=False
        Start from the last fit, if it had the same classes and features.
    dual, random_state
        Have no effect: the route follows the shape of the data, and is deterministic.
    max_iter, time_limit, verbose, n_jobs
        As for `SVC`.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_
    support_ : ndarray
        The rows with a positive multiplier.
    alpha_, slack_ : ndarray of shape (n_samples,) or (n_classes, n_samples)
        The multipliers, with ``w = sum(alpha y x)``, and ``max(0, 1 - y g(x))``.
    margin_ : float or ndarray of shape (n_classes,)
        ``1 / |w|``.
    summary_ : Summary
        Has also ``objective`` (the primal) and ``gap``.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **ITERATIVE,
        "C": COST,
        "loss": [StrOptions({"hinge", "squared_hinge"})],
        "tol": POSITIVE,
        "fit_intercept": ["boolean"],
        "class_weight": CLASS_WEIGHT,
        "warm_start": ["boolean"],
        "dual": ["boolean", StrOptions({"auto"})],
        "random_state": ["random_state"],
    }
    _native_fit = _native.fit_linear_svm
    _native_fit_on_shards = _native.fit_linear_svm_on_shards
    model_: _native.LinearModel
    support_: Array
    alpha_: Floats
    slack_: Floats

    def __init__(
        self,
        *,
        C: float = 1.0,
        loss: str = "squared_hinge",
        tol: float = 1e-4,
        fit_intercept: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
        warm_start: bool = False,
        dual: bool | str = "auto",
        random_state: Any = None,
        max_iter: int = -1,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.loss = loss
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.dual = dual
        self.random_state = random_state
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        settings = {
            "c": self.C,
            "hinge": self.loss == "hinge",
            "tolerance": self.tol,
            "fit_intercept": bool(self.fit_intercept),
        }
        if self.warm_start and "model_" in vars(self):
            multipliers = np.atleast_2d(self.alpha_) if "alpha_" in vars(self) else None
            return settings | {"start": self.model_, "start_multipliers": multipliers}
        return settings

    def _take_results(self, summary: dict[str, Any]) -> None:
        self.margin_ = row_if_single(summary.pop("margins"))
        if "support" in summary:
            self.support_ = summary.pop("support")
            self.alpha_ = row_if_single(summary.pop("multipliers"))
            self.slack_ = row_if_single(summary.pop("slacks"))
        else:  # A fit on shards leaves them with the rows.
            for name in ("support_", "alpha_", "slack_"):
                self.__dict__.pop(name, None)
