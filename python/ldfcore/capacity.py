"""How much a family of classifiers can fit, after Burges (1998)."""

import math
from typing import Any

from . import _native
from ._base import row_if_single
from ._inputs import Floats, MatrixLike, as_matrix, thread_count

__all__ = ["radius_margin_bound", "shatters", "vc_bound", "vc_dimension"]


def vc_dimension(n_features: int, degree: int = 1, homogeneous: bool = False) -> int | float:
    """Of hyperplanes, or of SVMs with a polynomial kernel; `homogeneous` means ``coef0=0``.

    Exact up to 2**53, and infinite past the range of a float.
    """
    value = _native.vc_dimension(n_features, degree, homogeneous)
    return int(value) if math.isfinite(value) else value


def vc_bound(empirical_risk: float, h: float, n: float, eta: float = 0.05) -> float:
    """Bound the true error rate, with probability ``1 - eta``, for VC dimension h and n rows."""
    return _native.vc_bound(empirical_risk, h, n, eta)


def shatters(points: MatrixLike) -> bool:
    """Whether hyperplanes realise every labelling of these rows."""
    return _native.shatters(as_matrix(points))


def radius_margin_bound(svc: Any, X: MatrixLike = None) -> float | Floats:
    """Return ``R^2 / margin^2`` of a fitted `SVC`, for each pair of classes.

    R is the radius of the smallest ball in feature space around the rows of X, or around the
    support vectors without X. A precomputed or callable kernel needs its training input as X.
    """
    model = svc._fitted_model()
    if not isinstance(model, _native.SvmModel):
        raise TypeError(f"the bound needs an SVC, not a {type(svc).__name__}")
    rows = None if X is None else svc._checked(X)
    bounds: float | Floats = row_if_single(
        _native.radius_margin_bound(model, rows, thread_count(svc.n_jobs))
    )
    return bounds
