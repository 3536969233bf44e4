"""Linear discriminant analysis."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils._param_validation import Interval, StrOptions

from . import _native
from ._base import NON_NEGATIVE, THREADED, Constraints
from ._from_scatter import ScatterClassifier
from ._inputs import Floats, MatrixLike
from ._scatter import scatter_matrices, to_native


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ScatterClassifier,
):
    """Fisher's discriminant directions, and the Bayes rule for classes with one covariance.

    Parameters
    ----------
    solver : {"svd", "lsqr", "eigen"}, default="svd"
        Has no effect: the route follows the shape of the data.
    shrinkage : float, "auto" or None, default=None
        A float in [0, 1] pulls the pooled covariance towards a multiple of the identity. "auto"
        pulls it towards its diagonal by the Ledoit-Wolf amount.
    priors : array-like of shape (n_classes,) or None, default=None
    n_components : int or None, default=None
        The columns of `transform`; at most ``min(n_classes - 1, n_features)``.
    store_covariance : bool, default=False
        Makes `covariance_` available even with more features than rows.
    tol : float, default=1e-4
        Has no effect: no direction is dropped.
    covariance_estimator : None
        Only None is taken; use `shrinkage`.
    costs : array-like of shape (n_classes, n_classes) or None, default=None
        ``costs[true, predicted]``. `predict` then gives the class of least expected cost.
    n_jobs : int or None, default=None

    Attributes
    ----------
    classes_, coef_, covariance_, explained_variance_ratio_, intercept_, means_, priors_,
    scalings_, xbar_
        As in scikit-learn.
    eigenvalues_ : ndarray of shape (min(n_classes - 1, n_features),)
        Between-class over within-class variance along each direction.
    summary_ : Summary
        Has also ``shrinkage`` and ``singular``.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **THREADED,
        "solver": [StrOptions({"svd", "lsqr", "eigen"})],
        "shrinkage": [StrOptions({"auto"}), Interval(Real, 0, 1, closed="both"), None],
        "priors": ["array-like", None],
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
        "store_covariance": ["boolean"],
        "tol": NON_NEGATIVE,
        "covariance_estimator": [None],
        "costs": ["array-like", None],
    }
    _native_fit = _native.fit_lda
    _native_fit_to_scatter = _native.fit_lda_to_scatter
    _native_fit_on_shards = _native.fit_lda_on_shards
    model_: _native.LdaModel

    def __init__(
        self,
        solver: str = "svd",
        shrinkage: float | str | None = None,
        priors: ArrayLike | None = None,
        n_components: int | None = None,
        store_covariance: bool = False,
        tol: float = 1e-4,
        covariance_estimator: None = None,
        *,
        costs: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.solver = solver
        self.shrinkage = shrinkage
        self.priors = priors
        self.n_components = n_components
        self.store_covariance = store_covariance
        self.tol = tol
        self.covariance_estimator = covariance_estimator
        self.costs = costs
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        priors = None if self.priors is None else np.asarray(self.priors, dtype=np.float64)
        if priors is not None and priors.min() >= 0 and abs(priors.sum() - 1) > 1e-5:
            warnings.warn("The priors do not sum to 1. Renormalizing", UserWarning, stacklevel=4)
        if self.costs is not None and np.ndim(self.costs) != 2:
            raise ValueError("costs must be a matrix with a row and a column for each class")
        automatic = self.shrinkage == "auto"
        shrinkage = 0 if automatic else self.shrinkage or 0
        return {
            "shrinkage": shrinkage,
            "ledoit_wolf": automatic,
            "priors": priors,
            "costs": self.costs,
        }

    def _fit_rows(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, **more: Any
    ) -> None:
        super()._fit_rows(X, y, sample_weight, **more)
        if self.store_covariance and self._scatter is None:
            self._scatter = scatter_matrices(X, y, sample_weight, n_jobs=self.n_jobs)

    def _take_results(self, summary: dict[str, Any]) -> None:
        available = len(self.model_.eigenvalues)
        if (self.n_components or 0) > available:
            raise ValueError("n_components cannot be larger than min(n_features, n_classes - 1).")
        self._n_features_out = self.n_components or available

    def _classes_needed(self) -> int:
        given = [np.shape(values)[0] for values in (self.priors, self.costs) if values is not None]
        return max(2, 1 + (self.n_components or 0), *given)

    def _linear(self) -> Any:
        return self._fitted_model().linear

    def transform(self, X: MatrixLike) -> Floats:
        """Project X on the discriminant directions, which have unit variance within classes."""
        return self._apply("transform", X)[:, : self._n_features_out]

    def predict_proba(self, X: MatrixLike) -> Floats:
        """Return the posterior probability of each class."""
        return self._apply("predict_proba", X)

    def predict_log_proba(self, X: MatrixLike) -> Floats:
        """Return the logarithm of the posterior probability of each class."""
        return self._apply("predict_log_proba", X)

    @property
    def priors_(self) -> Floats:
        return np.asarray(self._fitted_model().priors)

    @property
    def means_(self) -> Floats:
        return np.asarray(self._fitted_model().means)

    @property
    def xbar_(self) -> Floats:
        return np.asarray(self._fitted_model().centre)

    @property
    def scalings_(self) -> Floats:
        return np.transpose(self._fitted_model().directions)

    @property
    def eigenvalues_(self) -> Floats:
        return np.asarray(self._fitted_model().eigenvalues)

    @property
    def explained_variance_ratio_(self) -> Floats:
        values = self.eigenvalues_
        return np.divide(values[: self._n_features_out], values.sum() or 1)

    @property
    def covariance_(self) -> Floats:
        self._fitted_model()
        if self._scatter is None:
            raise AttributeError(
                "with more features than rows, covariance_ needs store_covariance=True"
            )
        return _native.shrunk_covariance(
            to_native(self._scatter), self.summary_.shrinkage, self.shrinkage == "auto"
        )
