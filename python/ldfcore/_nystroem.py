"""The approximate kernel SVM for very many rows."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from . import _native
from ._base import (
    CLASS_WEIGHT,
    ITERATIVE,
    POSITIVE,
    Constraints,
    NativeClassifier,
    draw_seed,
    row_if_single,
)
from ._inputs import Floats, MatrixLike
from ._svc import KERNEL, native_kernel


class NystroemSVC(NativeClassifier):
    """A squared-hinge kernel SVM within the span of a random sample of rows, the landmarks.

    Time grows linearly with the rows. More than two classes are each fitted against the rest.

    Parameters
    ----------
    C : float, default=1.0
    kernel : {"rbf", "poly", "linear"}, default="rbf"
    degree, gamma, coef0
        As for `SVC`, with ``coef0 >= 0``.
    n_components : int, default=500
        The landmarks to draw. Those that add nothing to the span of the others are dropped.
    random_state : int, RandomState or None, default=None
    tol : float, default=1e-4
        The relative duality gap that counts as converged.
    cache_size : float, default=1000
        The kernel values are kept if they fit in this many megabytes. If not, each pass recomputes
        them in blocks.
    class_weight, max_iter, time_limit, verbose, n_jobs
        As for `SVC`.

    Attributes
    ----------
    components_ : matrix of shape (n_landmarks, n_features)
    dual_coef_, intercept_
        The scores are ``K(X, components_) @ dual_coef_.T + intercept_``.
    margin_ : float or ndarray of shape (n_classes,)
    classes_, n_iter_
    summary_ : Summary
        Has also ``objective`` (the primal) and ``gap``.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **ITERATIVE,
        **KERNEL,
        "C": POSITIVE,
        "kernel": [StrOptions({"linear", "poly", "rbf"})],
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "tol": POSITIVE,
        "cache_size": POSITIVE,
        "class_weight": CLASS_WEIGHT,
    }
    _native_fit = _native.fit_nystroem
    _native_fit_on_shards = _native.fit_nystroem_on_shards
    model_: _native.NystroemModel

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        n_components: int = 500,
        random_state: Any = None,
        tol: float = 1e-4,
        cache_size: float = 1000,
        class_weight: Mapping[Any, float] | str | None = None,
        max_iter: int = -1,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.n_components = n_components
        self.random_state = random_state
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        return {
            "c": self.C,
            "kernel": native_kernel(self.kernel, self.gamma, self.coef0, self.degree, width),
            "components": self.n_components,
            "seed": draw_seed(self.random_state),
            "tolerance": self.tol,
            "cache_megabytes": self.cache_size,
        }

    def _take_results(self, summary: dict[str, Any]) -> None:
        self.margin_ = row_if_single(summary.pop("margins"))

    @property
    def components_(self) -> MatrixLike:
        return self._fitted_model().landmarks

    @property
    def dual_coef_(self) -> Floats:
        return np.asarray(self._fitted_model().linear.weights)

    @property
    def intercept_(self) -> Floats:
        return np.asarray(self._fitted_model().linear.intercepts)
