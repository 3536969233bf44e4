"""Saving and loading estimators in the model file that C++ reads and writes too."""

import os
from typing import IO, Any

import numpy as np

from . import _native, _state
from ._base import LinearClassifier, NativeEstimator
from ._lda import LinearDiscriminantAnalysis
from ._nystroem import NystroemSVC
from ._polynomial import PolynomialMap
from ._svc import SVC

Target = str | os.PathLike[str] | IO[bytes]
_Parts = tuple[Any, list[str], list[str], dict[str, bytes]]


def _to_parts(estimator: NativeEstimator) -> _Parts:
    if not isinstance(estimator, NativeEstimator):
        raise TypeError(
            f"only ldfcore estimators can be saved, not a {type(estimator).__name__}; "
            "a pipeline can be pickled or exported with to_onnx"
        )
    model = estimator._fitted_model()
    names = [
        [str(name) for name in getattr(estimator, attribute, ())]
        for attribute in ("classes_", "feature_names_in_")
    ]
    return model, names[0], names[1], _state.encode(estimator)


def _estimator_for(model: Any) -> NativeEstimator:
    """The estimator for a model that was saved from C++."""
    if isinstance(model, _native.PolynomialMap):
        return PolynomialMap(model.degree, model.gamma, model.coef0)
    if isinstance(model, _native.LinearModel):
        return LinearClassifier()
    if isinstance(model, _native.LdaModel):
        lda = LinearDiscriminantAnalysis(costs=model.costs if model.costs.size else None)
        lda.__dict__.update(_scatter=None, _n_features_out=len(model.eigenvalues))
        return lda
    kernel = model.kernel
    params = {
        "kernel": kernel.type.name,
        "gamma": kernel.gamma,
        "coef0": kernel.coef0,
        "degree": kernel.degree,
    }
    if isinstance(model, _native.NystroemModel):
        return NystroemSVC(**params)
    return SVC(**params, probability=model.sigmoids.size > 0)


def _from_parts(parts: _Parts) -> Any:
    model, class_names, feature_names, metadata = parts
    if _state.KEY in metadata:
        try:
            return _state.decode(metadata, model)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise _native.ModelFileError(
                f"the model file has a corrupt or newer Python section: {error!r}"
            ) from error
    estimator = _estimator_for(model)
    estimator.__dict__.update(model_=model, n_features_in_=model.features)
    if not isinstance(estimator, PolynomialMap):
        estimator.classes_ = np.array(class_names or model.classes)
    if feature_names:
        estimator.feature_names_in_ = np.array(feature_names, dtype=object)
    return estimator


def dumps(estimator: NativeEstimator) -> bytes:
    """Return the model file of a fitted estimator."""
    return _native.to_bytes(_to_parts(estimator))


def loads(content: bytes) -> Any:
    """Return the estimator in these bytes, or raise `ModelFileError`. It runs no code."""
    return _from_parts(_native.from_bytes(bytes(content)))


def save(estimator: NativeEstimator, path: Target) -> None:
    """Write a fitted estimator to a binary stream, or to a path, which is replaced in one step."""
    if isinstance(path, str | os.PathLike):
        _native.save(_to_parts(estimator), path)
    else:
        path.write(dumps(estimator))


def load(path: Target) -> Any:
    """Like `loads`, from a path or a binary stream."""
    if isinstance(path, str | os.PathLike):
        return _from_parts(_native.load(path))
    return loads(path.read())
