"""The minimum squared error discriminant."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import StrOptions

from . import _native
from ._base import NON_NEGATIVE, THREADED, Constraints
from ._from_scatter import ScatterClassifier
from ._inputs import MatrixLike, as_vector


class MSEClassifier(ScatterClassifier):
    """Least squares on the targets ``+b`` and ``-b``, one class against the rest.

    Of several solutions it takes the one of least ``|w|``. The intercept is not penalised.

    Parameters
    ----------
    alpha : float, list of floats or "auto", default=0
        The ridge penalty ``alpha |w|^2``. From a list, or from a grid that follows the data's
        scale, the one with the best exact leave-one-out accuracy is taken.
    margins : {"ones", "fisher"}, default="ones"
        "fisher" sets b to n over the size of the row's side, which gives Fisher's direction.
    n_jobs : int or None, default=None

    Attributes
    ----------
    coef_, intercept_, classes_, summary_
    alpha_ : float
    loo_accuracy_ : float or None
        Of `alpha_`, if it was chosen. Give ``alpha=[value]`` to measure one value.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **THREADED,
        "alpha": [*NON_NEGATIVE, StrOptions({"auto"}), "array-like"],
        "margins": [StrOptions({"ones", "fisher"})],
    }
    _native_fit = _native.fit_mse
    _native_fit_to_scatter = _native.fit_mse_to_scatter
    _native_fit_on_shards = _native.fit_mse_on_shards
    _results = ("alpha", "loo_accuracy")
    model_: _native.LinearModel
    alpha_: float
    loo_accuracy_: float | None

    def __init__(
        self,
        alpha: float | ArrayLike | str = 0,
        *,
        margins: str = "ones",
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.margins = margins
        self.n_jobs = n_jobs

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        b: ArrayLike | None = None,
    ) -> "MSEClassifier":
        """Train on X and y. `b`, with one margin a row, takes the place of `margins`."""
        with self._fitting():
            self._fit_rows(X, y, sample_weight, b=as_vector("b", b))
        return self

    def _settings(self, width: int) -> dict[str, Any]:
        settings: dict[str, Any] = {"fisher": self.margins == "fisher"}
        if isinstance(self.alpha, str):
            return settings | {"auto_alpha": True}
        if isinstance(self.alpha, Real):
            return settings | {"alpha": self.alpha}
        return settings | {"alphas": as_vector("alpha", np.asarray(self.alpha))}

    def _cure(self, status: str) -> str:
        return "The features are nearly dependent: raise alpha, or scale them to similar sizes."
