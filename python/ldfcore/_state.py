"""An estimator's parameters and results as plain data: JSON, with arrays in NumPy's format.

Decoding builds only the types listed here, so a file cannot make it run code.
"""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._base import LinearClassifier, NativeEstimator, Summary
from ._lda import LinearDiscriminantAnalysis
from ._linear_svc import LinearSVC
from ._mse import MSEClassifier
from ._nystroem import NystroemSVC
from ._perceptron import Perceptron
from ._polynomial import PolynomialMap
from ._scatter import Scatter
from ._separability import HoKashyap, LPClassifier
from ._svc import SVC
from ._svccv import SVCCV

KEY = "python"
_ESTIMATORS: dict[str, type[NativeEstimator]] = {
    kind.__name__: kind
    for kind in (
        SVC,
        SVCCV,
        NystroemSVC,
        LinearSVC,
        LinearDiscriminantAnalysis,
        MSEClassifier,
        Perceptron,
        HoKashyap,
        LPClassifier,
        PolynomialMap,
        LinearClassifier,
    )
}
_RECORDS: dict[str, type] = {"Summary": Summary, "Scatter": Scatter}


def encode(estimator: NativeEstimator) -> dict[str, bytes]:
    """Return the metadata entries that hold all of the estimator but its native model."""
    entries: dict[str, bytes] = {}

    def members(owner: Any) -> dict[str, Any]:
        return {name: plain(item, name) for name, item in vars(owner).items() if name != "model_"}

    def plain(value: Any, name: str) -> Any:
        kind = type(value).__name__
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [plain(item, name) for item in value]
        if isinstance(value, tuple):
            return {"tuple": plain(list(value), name)}
        if isinstance(value, Mapping):
            return {"dict": [plain(list(item), name) for item in value.items()]}
        if isinstance(value, np.ma.MaskedArray):
            return {"masked": plain([value.data, np.ma.getmaskarray(value)], name)}
        if isinstance(value, np.random.RandomState):
            return {"RandomState": plain(value.get_state(), name)}
        if hasattr(value, "__array__"):
            return plain_array(np.asarray(value), name)
        if type(value) in (_ESTIMATORS.get(kind), _RECORDS.get(kind)):
            return {kind: members(value)}
        raise TypeError(
            f"cannot save {name}: a model file holds data, not a {kind}. "
            "Save best_estimator_ of a search; otherwise use pickle"
        )

    def plain_array(array: np.ndarray[Any, Any], name: str) -> Any:
        if array.dtype == object:
            return {"objects": plain(array.tolist(), name)}
        key, buffer = f"{KEY}/{len(entries)}", io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        entries[key] = buffer.getvalue()
        return {"array": key}

    entries[KEY] = json.dumps(plain(estimator, "this estimator")).encode()
    return entries


def _read_array(content: bytes) -> np.ndarray[Any, Any]:
    """Like ``np.load``, which would allocate whatever size the header declares."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    flat = np.frombuffer(content, dtype, offset=stream.tell())
    return flat.reshape(shape, order="F" if fortran else "C").copy()


def decode(entries: dict[str, bytes], model: Any) -> NativeEstimator:
    def rich(value: Any) -> Any:
        if isinstance(value, list):
            return [rich(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if kind in _ESTIMATORS or kind in _RECORDS:
            members = {name: rich(item) for name, item in content.items()}
            if kind in _RECORDS:
                return _RECORDS[kind](**members)
            # From the defaults, so that parameters newer than the file are set.
            estimator = _ESTIMATORS[kind]()
            estimator.__dict__.update(members, model_=model)
            return estimator
        return builders[kind](rich(content))

    def random_state(state: tuple[Any, ...]) -> np.random.RandomState:
        generator = np.random.RandomState()
        generator.set_state(state)
        return generator

    builders: dict[str, Any] = {
        "tuple": tuple,
        "dict": dict,
        "masked": lambda parts: np.ma.masked_array(*parts),
        "objects": lambda items: np.array(items, dtype=object),
        "array": lambda key: _read_array(entries[key]),
        "RandomState": random_state,
    }
    estimator = rich(json.loads(entries[KEY]))
    if not isinstance(estimator, NativeEstimator):
        raise TypeError("it holds no estimator")
    return estimator
