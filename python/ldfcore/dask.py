"""Training on Dask arrays. Needs the ``dask`` extra."""

from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from . import _native
from ._base import NativeClassifier
from ._inputs import Array, LabelCodes, MatrixLike, as_matrix, as_weights, thread_count

__all__ = ["fit"]

_Estimator = TypeVar("_Estimator", bound=NativeClassifier)
_MERGED_AT_ONCE = 8


def _answer(
    question: bytes,
    X: MatrixLike,
    y: Array,
    weights: Array | None,
    codes: LabelCodes,
    n_jobs: int | None,
) -> bytes:
    if len(y) == 0:
        return _native.answer_shard(question, np.empty((0, 0)), y)
    return _native.answer_shard(
        question,
        as_matrix(X),
        codes.encode(y),
        sample_weight=as_weights(weights),
        threads=thread_count(n_jobs),
    )


def _merge(answers: list[bytes]) -> bytes:
    return reduce(_native.merge_answers, answers)


def _distinct(y: Array) -> Array:
    return LabelCodes.of(y).labels


def fit(estimator: _Estimator, X: Any, y: Any, sample_weight: Any = None) -> _Estimator:
    """Fit `estimator` in place to Dask arrays, with the result of an in-memory fit.

    It takes `LinearDiscriminantAnalysis`, `MSEClassifier`, squared-hinge `LinearSVC` and
    `NystroemSVC`. Workers send sums over their chunks; the only rows that reach the client are the
    landmarks of a `NystroemSVC`, which are part of the model. The SVMs make several passes, so
    persist X first if it is dear to compute.
    """
    import dask
    import dask.array as da

    native_fit = getattr(type(estimator), "_native_fit_on_shards", None)
    if native_fit is None:
        raise TypeError(
            f"{type(estimator).__name__} cannot be fitted from sums over chunks; use "
            "LinearDiscriminantAnalysis, MSEClassifier, LinearSVC or NystroemSVC"
        )
    if not isinstance(X, da.Array) or X.ndim != 2:
        raise TypeError(
            "X must be a 2-D Dask array; a Dask data frame has to_dask_array(lengths=True)"
        )
    if np.isnan(X.shape).any():
        raise ValueError("X has chunks of unknown size; call X.compute_chunk_sizes() first")
    X = X.rechunk({1: -1})

    def chunks_of(name: str, values: Any) -> list[Any]:
        column = da.asarray(values)
        if column.shape != X.shape[:1]:
            raise ValueError(f"{name} has shape {column.shape}, but X has {X.shape[0]} rows")
        return list(column.rechunk(X.chunks[:1]).to_delayed())

    labels = chunks_of("y", y)
    weights = (
        [None] * len(labels) if sample_weight is None else chunks_of("sample_weight", sample_weight)
    )
    shards = list(zip(X.to_delayed().ravel(), labels, weights, strict=True))

    with estimator._fitting():
        codes = LabelCodes.of(np.concatenate(dask.compute(*map(dask.delayed(_distinct), labels))))
        # The cluster's own threads share out the cores, unless n_jobs asks for more.
        answer = dask.delayed(partial(_answer, codes=codes, n_jobs=estimator.n_jobs or 1))

        def ask(question: bytes) -> bytes:
            shared = dask.delayed(question)
            parts = [answer(shared, *shard) for shard in shards]
            while len(parts) > 1:
                starts = range(0, len(parts), _MERGED_AT_ONCE)
                parts = [dask.delayed(_merge)(parts[k : k + _MERGED_AT_ONCE]) for k in starts]
            return bytes(parts[0].compute())

        estimator.__dict__.pop("feature_names_in_", None)
        estimator.n_features_in_ = X.shape[1]
        estimator._adopt(
            *estimator._run(partial(native_fit, ask), codes, estimator._settings(X.shape[1])), codes
        )
    return estimator
