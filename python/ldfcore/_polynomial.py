"""The explicit feature map of the polynomial kernel."""

from collections import Counter
from itertools import combinations_with_replacement
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import assert_all_finite
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import _check_feature_names_in

from . import _native
from ._base import NON_NEGATIVE, POSITIVE, THREADED, Constraints, NativeEstimator
from ._inputs import Array, Floats, MatrixLike


class PolynomialMap(TransformerMixin, NativeEstimator):  # type: ignore[misc]
    """Scaled monomials whose dot products are ``(gamma x.z + coef0) ** degree``.

    A linear classifier on them is a generalized linear discriminant. The output is dense.

    Parameters
    ----------
    degree : int, default=2
    gamma : float, default=1.0
    coef0 : float, default=1.0
        With 0, only the monomials of exactly `degree` are left.
    n_jobs : int or None, default=None

    Attributes
    ----------
    n_output_features_ : int
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **THREADED,
        "degree": [Interval(Integral, 1, 100, closed="both")],
        "gamma": POSITIVE,
        "coef0": NON_NEGATIVE,
    }
    model_: _native.PolynomialMap

    def __init__(
        self, degree: int = 2, gamma: float = 1.0, coef0: float = 1.0, *, n_jobs: int | None = None
    ) -> None:
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: Any = None) -> "PolynomialMap":
        """Take the number of features from X."""
        with self._fitting():
            data = self._checked(X, reset=True)
            assert_all_finite(data, input_name="X")
            self.model_ = _native.PolynomialMap(data.shape[1], self.degree, self.gamma, self.coef0)
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """Return the monomials of each row."""
        return self._apply("transform", X)

    @property
    def n_output_features_(self) -> int:
        return int(self._fitted_model().width)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return names such as "1", "x0", "x0^2" and "x0 x1"."""
        model = self._fitted_model()
        inputs = _check_feature_names_in(self, input_features)
        names = [
            " ".join(f"{inputs[j]}^{k}" if k > 1 else inputs[j] for j, k in Counter(term).items())
            or "1"
            for degree in range(0 if model.coef0 else model.degree, model.degree + 1)
            for term in combinations_with_replacement(range(len(inputs)), degree)
        ]
        return np.array(names, dtype=object)
