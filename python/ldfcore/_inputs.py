"""From data as users have it to the arrays that the core reads. The core checks the values."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from . import _native

#: An array, a data frame, a sparse matrix or nested lists.
MatrixLike: TypeAlias = Any
Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]

_FLOATS = (np.float64, np.float32)


def _is_ready(X: MatrixLike) -> bool:
    if type(X) is np.ndarray:
        return X.ndim == 2 and X.size > 0 and X.dtype in _FLOATS
    # SciPy would trust the offsets of a CSR matrix while converting it; the core checks them.
    is_csr = sparse.issparse(X) and X.format == "csr" and X.ndim == 2
    return bool(is_csr and X.dtype.kind in "fiub" and min(X.shape) > 0)


def as_matrix(X: MatrixLike, estimator: Any = None) -> MatrixLike:
    """Return X as a float array or a CSR matrix, without a copy if it is one."""
    if _is_ready(X):
        return X
    if hasattr(X, "columns") and not hasattr(X, "sparse") and _is_ready(values := np.asarray(X)):
        return values
    if np.ma.is_masked(X):
        raise ValueError("X has masked values; fill them or drop their rows")
    return check_array(
        X,
        accept_sparse="csr",
        dtype=_FLOATS,
        ensure_all_finite=False,
        input_name="X",
        estimator=estimator,
    )


def check_features(estimator: Any, X: MatrixLike, *, reset: bool) -> MatrixLike:
    """Convert X, and record its width and column names or compare them with the fit's."""
    if _is_ready(X) and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    if hasattr(X, "columns"):
        # Wrong columns explain more than the conversion errors that they cause.
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return as_matrix(X, estimator)
    data = as_matrix(X, estimator)
    if not reset and data.shape[1] != getattr(estimator, "n_features_in_", None):
        assert_all_finite(data, input_name="X")  # Of two faults, scikit-learn names this one first.
    return validate_data(estimator, data, reset=reset, skip_check_array=True)


def as_vector(name: str, values: ArrayLike | None) -> Floats | None:
    if values is None:
        return None
    try:
        vector = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
    if vector.ndim != 1 or vector.size == 0:
        raise ValueError(f"{name} has shape {vector.shape}; it must be 1-D and not empty")
    return vector


def as_weights(sample_weight: ArrayLike | None) -> Floats | None:
    return as_vector("sample_weight", sample_weight)


def as_labels(y: ArrayLike | None) -> Array:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubUS":
        return y
    labels: Array = column_or_1d(y, warn=True)
    return labels


@dataclass(frozen=True)
class LabelCodes:
    """The distinct labels and the ints that stand for them in the core.

    Whole numbers stand for themselves, and other labels get their rank.
    """

    labels: Array
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, y: Array) -> "LabelCodes":
        try:
            # Hashing is much quicker than sorting many Python objects.
            labels = np.unique(np.fromiter(set(y), object) if y.dtype == object else y)
        except TypeError as error:
            raise ValueError(f"y has missing labels or labels of mixed types: {error}") from error
        if labels.dtype.kind == "f" and not np.isfinite(labels).all():
            raise ValueError("y contains NaN or infinity")
        if labels.dtype.kind not in "iubUS":
            check_classification_targets(
                labels[:20] if labels.dtype == object else labels.repeat(3)
            )
        if (
            labels.dtype.kind in "iuf"
            and labels.size
            and max(-float(labels[0]), labels[-1]) < 2**31
        ):
            return cls(labels, labels.astype(np.int32))
        return cls(labels, np.arange(len(labels), dtype=np.int32))

    def encode(self, y: Array) -> Array:
        """The codes of labels that are all among `labels`."""
        if self.labels.dtype.kind in "iuf" and np.array_equal(self.labels, self.codes):
            return y
        if y.dtype == object:
            lookup = dict(zip(self.labels, self.codes.tolist(), strict=True))
            return np.fromiter(map(lookup.__getitem__, y), np.int32, len(y))
        return self.codes[np.searchsorted(self.labels, y)]

    def encode_known(self, y: Array) -> Array:
        """Like `encode`, for labels that may not all be known."""
        if unknown := set(LabelCodes.of(y).labels.tolist()) - set(self.labels.tolist()):
            raise ValueError(f"y has labels that are not among the classes: {sorted(unknown)[:5]}")
        return self.encode(y)

    def decode(self, codes: Array) -> Array:
        first, last = int(self.codes[0]), int(self.codes[-1])
        # Whole numbers lie at least as far apart as their ranks, so equal ends settle it.
        if self.labels.dtype.kind in "iuf" and self.labels[0] == first and self.labels[-1] == last:
            return codes.astype(self.labels.dtype)
        in_place = first == 0 and last == len(self.codes) - 1
        labels: Array = self.labels.take(codes if in_place else np.searchsorted(self.codes, codes))
        return labels

    def class_weight_settings(
        self, class_weight: Mapping[Any, float] | str | None
    ) -> dict[str, Any]:
        if not isinstance(class_weight, Mapping):
            return {"balanced": class_weight == "balanced"}
        pairs = zip(self.labels.tolist(), self.codes.tolist(), strict=True)
        factors = {
            code: float(class_weight[label]) for label, code in pairs if label in class_weight
        }
        # As in scikit-learn, spare keys are fine only if no class goes without.
        if len(factors) < min(len(self.labels), len(class_weight)):
            missing = [label for label in self.labels.tolist() if label not in class_weight]
            raise ValueError(f"The classes, {missing}, are not in class_weight")
        return {"class_factors": factors}


@functools.cache
def _quota_of_cores() -> int:
    return int(joblib.cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean all cores that the process may use, -2 all but one, and so on."""
    if n_jobs == 0:
        raise ValueError("n_jobs is 0; it must be positive, negative or None")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    return max(1, min(_native.default_threads(), _quota_of_cores()) + 1 + int(n_jobs or -1))
