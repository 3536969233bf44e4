"""Scatter matrices, and Fisher's eigenproblem and criterion."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import unique_labels

from . import _native
from ._inputs import (
    Array,
    Floats,
    LabelCodes,
    MatrixLike,
    as_labels,
    as_matrix,
    as_weights,
    thread_count,
)


@dataclass(frozen=True, eq=False)
class Scatter:
    """Weighted sums, not covariances. ``a.merge(b)`` gives those of both batches' rows.

    Attributes
    ----------
    classes, counts : ndarray of shape (n_classes,)
    means : ndarray of shape (n_classes, n_features)
    within, between, total : ndarray of shape (n_features, n_features)
    """

    classes: Array
    counts: Floats
    means: Floats
    within: Floats

    @property
    def between(self) -> Floats:
        return _native.between_scatter(to_native(self))

    @property
    def total(self) -> Floats:
        return _native.total_scatter(to_native(self))

    def merge(self, other: "Scatter") -> "Scatter":
        if not len(self.classes) or not len(other.classes):
            return self if len(self.classes) else other
        codes = LabelCodes.of(unique_labels(self.classes, other.classes))
        return from_native(
            _native.merge_scatter(to_native(self, codes), to_native(other, codes)), codes
        )


def to_native(scatter: Scatter, codes: LabelCodes | None = None) -> tuple[Array, ...]:
    classes = (codes or LabelCodes.of(scatter.classes)).encode(scatter.classes)
    return classes, scatter.counts, scatter.means, scatter.within


def from_native(parts: tuple[Array, ...], codes: LabelCodes) -> Scatter:
    return Scatter(codes.decode(parts[0]), *parts[1:])


def labelled_rows(
    X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, n_jobs: int | None
) -> tuple[LabelCodes, tuple[Any, Any], dict[str, Any]]:
    """The codes, and the arguments and settings of a native function of labelled rows."""
    labels = as_labels(y)
    codes = LabelCodes.of(labels)
    settings = {"sample_weight": as_weights(sample_weight), "threads": thread_count(n_jobs)}
    return codes, (as_matrix(X), codes.encode(labels)), settings


def scatter_matrices(
    X: MatrixLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
) -> Scatter:
    """Return the within-class, between-class and total scatter, from one pass over X."""
    codes, rows, settings = labelled_rows(X, y, sample_weight, n_jobs)
    return from_native(_native.scatter_matrices(*rows, **settings), codes)


def generalized_eigh(
    A: MatrixLike, B: MatrixLike, *, n_jobs: int | None = None
) -> tuple[Floats, Floats]:
    """Solve ``A v = value * B v`` for symmetric A and positive definite B.

    Returns the values in descending order, and the vectors as columns with ``V.T @ B @ V = I``.
    """
    return _native.generalized_eigh(as_matrix(A), as_matrix(B), thread_count(n_jobs))


def fisher_criterion(
    W: ArrayLike,
    X: MatrixLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
) -> float:
    """Return ``det(W.T @ between @ W) / det(W.T @ within @ W)`` for a direction or for columns."""
    directions = np.asarray(W, dtype=np.float64)
    _, rows, settings = labelled_rows(X, y, sample_weight, n_jobs)
    columns = directions[:, None] if directions.ndim == 1 else directions
    return _native.fisher_criterion(columns, *rows, **settings)
