"""Export to ONNX. Needs the ``onnx`` extra.

The graphs use standard operators and compute in float64, whatever their input type.
"""

import copy
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from . import _native
from ._inputs import Floats, MatrixLike

__all__ = ["to_onnx"]

_OPSETS = {"": 17, "ai.onnx.ml": 3}
_DOUBLE = 11  # TensorProto.DOUBLE
_NO_FORMULA = "an SVC with a precomputed or callable kernel cannot be exported to ONNX"
_MAX_BYTES = 1.5e9  # A protobuf message ends at 2 GB.


class _Graph:
    """Adds nodes to a skl2onnx container. An input is a node's name, or else a constant."""

    def __init__(self, scope: Any, container: Any) -> None:
        self._scope, self._container = scope, container

    def constant(self, values: ArrayLike) -> str:
        from onnx.helper import np_dtype_to_tensor_dtype

        array = np.asarray(values)
        _require_fits(array.nbytes)
        name: str = self._scope.get_unique_variable_name("constant")
        items = (
            [text.encode() for text in array.ravel()] if array.dtype.kind == "U" else array.ravel()
        )
        kind = np_dtype_to_tensor_dtype(
            np.dtype(object) if array.dtype.kind == "U" else array.dtype
        )
        self._container.add_initializer(name, kind, list(array.shape), items)
        return name

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = [item if type(item) is str else self.constant(item) for item in inputs]
        output = output or self._scope.get_unique_variable_name(operator.lower())
        name = self._scope.get_unique_operator_name(operator)
        self._container.add_node(operator, names, [output], name=name, **attributes)
        return output

    def affine(self, x: str, weights: Floats, offsets: Floats) -> str:
        return self("Add", self("MatMul", x, weights.T), offsets)


def _require_fits(size: float) -> None:
    if size > _MAX_BYTES:
        raise ValueError(
            f"the model needs a dense array of {size / 1e9:.1f} GB, too large for ONNX"
        )


def _kernel_values(add: _Graph, x: str, kernel: _native.Kernel, vectors: MatrixLike) -> str:
    if kernel.type == _native.KernelType.precomputed:
        raise ValueError(_NO_FORMULA)
    _require_fits(8 * vectors.shape[0] * vectors.shape[1])
    rows = np.asarray(vectors.toarray() if sparse.issparse(vectors) else vectors, dtype=np.float64)
    gamma = float(kernel.gamma or 0)
    if kernel.type == _native.KernelType.rbf:
        centre = np.median(rows, axis=0)
        x, rows = add("Sub", x, centre), rows - centre
        norms = gamma * np.sum(rows**2, axis=1)
        if norms.max() > 1e10:
            raise ValueError("gamma is too large for this data's spread to export; scale the data")
        own = add("MatMul", add("Mul", x, x), np.full((len(centre), 1), gamma))
        return add("Exp", add("Sub", add.affine(x, 2 * gamma * rows, -norms), own))
    if kernel.type == _native.KernelType.linear:
        return add("MatMul", x, rows.T)
    argument = add.affine(x, gamma * rows, np.array([kernel.coef0]))
    if kernel.type == _native.KernelType.sigmoid:
        return add("Tanh", argument)
    return add("Pow", argument, [float(kernel.degree)])


def _svm_scores(add: _Graph, x: str, model: _native.SvmModel, break_ties: bool) -> str:
    count = len(model.classes)
    if model.sigmoids.size and count > 2:
        raise ValueError(
            "probabilities of more than two classes cannot be exported; set probability=False"
        )
    first, second = np.transpose(list(combinations(range(count), 2)))
    if model.kernel.type == _native.KernelType.linear:
        values = add.affine(x, *model.hyperplanes())
    else:
        kernel = _kernel_values(add, x, model.kernel, model.support_vectors)
        own = np.repeat(np.arange(count), model.support_counts)
        _require_fits(8 * len(first) * len(own))
        weights = (own == first[:, None]) * model.coefficients[second - 1] + (
            own == second[:, None]
        ) * model.coefficients[first]
        values = add.affine(kernel, weights, model.intercepts)
    if count == 2:
        slope, offset = model.sigmoids[0] if model.sigmoids.size else (1.0, 0.0)
        return add.affine(values, np.array([[-slope]]), np.array([-offset]))
    sides = (np.eye(count)[first] - np.eye(count)[second]).T
    losses = add("Cast", add("Less", values, [0.0]), to=_DOUBLE)
    votes = add.affine(losses, -sides, np.arange(count - 1.0, -1, -1))
    if not break_ties:
        return votes
    sums = add("MatMul", values, sides.T)
    return add(
        "Add", votes, add("Div", sums, add("Mul", add("Add", add("Abs", sums), [1.0]), [3.0]))
    )


def _scores(add: _Graph, x: str, estimator: Any) -> tuple[str, bool]:
    """The decision function as a matrix, and whether its softmax is the probabilities."""
    model = estimator._fitted_model()
    if isinstance(model, _native.SvmModel):
        return _svm_scores(
            add, x, model, getattr(estimator, "break_ties", True)
        ), model.sigmoids.size > 0
    if isinstance(model, _native.NystroemModel):
        x = _kernel_values(add, x, model.kernel, model.landmarks)
    linear = getattr(model, "linear", model)
    return add.affine(x, linear.weights, linear.intercepts), isinstance(model, _native.LdaModel)


def _input(add: _Graph, operator: Any) -> str:
    if len(operator.inputs) != 1:
        raise ValueError("the estimator needs one matrix as its input; export with ldfcore.to_onnx")
    return add("Cast", operator.inputs[0].full_name, to=_DOUBLE)


def _labels(estimator: Any) -> np.ndarray[Any, Any]:
    labels = np.array(estimator.classes_.tolist())
    if labels.dtype.kind == "U":
        return labels
    if labels.dtype.kind not in "biuf" or labels.max() >= 2**63 or labels.min() < -(2**63):
        raise ValueError(f"ONNX labels are text or 64-bit integers, which {labels[-1]!r} is not")
    return labels.astype(np.int64)


def convert(scope: Any, operator: Any, container: Any) -> None:
    """The skl2onnx converter of every ldfcore classifier."""
    from skl2onnx.common.data_types import guess_proto_type

    add, estimator = _Graph(scope, container), operator.raw_operator
    scores, calibrated = _scores(add, _input(add, operator), estimator)
    if len(estimator.classes_) == 2:
        scores = add("MatMul", scores, [[0.0 if calibrated else -1.0, 1.0]])
    result = add("Softmax", scores, axis=1) if calibrated else scores
    costs = getattr(estimator.model_, "costs", np.empty(0))
    best = add("MatMul", result, -costs) if costs.size else scores
    label, output = operator.outputs
    add(
        "Gather",
        _labels(estimator),
        add("ArgMax", best, axis=1, keepdims=0),
        output=label.full_name,
    )
    add("Cast", result, to=guess_proto_type(output.type), output=output.full_name)


def _float_type(operator: Any, columns: int) -> Any:
    from skl2onnx.common.data_types import DoubleTensorType, FloatTensorType

    double = isinstance(operator.inputs[0].type, DoubleTensorType)
    return (DoubleTensorType if double else FloatTensorType)([None, columns])


def set_shapes(operator: Any) -> None:
    """The skl2onnx shape calculator of every ldfcore classifier."""
    from skl2onnx.common.data_types import Int64TensorType, StringTensorType

    operator.raw_operator._fitted_model()
    labels = _labels(operator.raw_operator)
    operator.outputs[0].type = (StringTensorType if labels.dtype.kind == "U" else Int64TensorType)(
        [None]
    )
    operator.outputs[1].type = _float_type(operator, len(labels))


class _Projection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Stands for an LDA inside a pipeline, which skl2onnx would take for a classifier."""

    def __init__(self, lda: Any) -> None:
        self.lda = lda

    def onnx_shape_calculator(self) -> Any:
        def set_shape(operator: Any) -> None:
            operator.outputs[0].type = _float_type(operator, self.lda._n_features_out)

        return set_shape

    def onnx_converter(self) -> Any:
        from skl2onnx.common.data_types import guess_proto_type

        def project(scope: Any, operator: Any, container: Any) -> None:
            add, output = _Graph(scope, container), operator.outputs[0]
            centred = add("Sub", _input(add, operator), self.lda.xbar_)
            projected = add("MatMul", centred, self.lda.scalings_[:, : self.lda._n_features_out])
            add("Cast", projected, to=guess_proto_type(output.type), output=output.full_name)

        return project


def _exportable(step: Any, last: bool = True) -> Any:
    model = getattr(step, "model_", None)
    if isinstance(model, _native.PolynomialMap):
        raise ValueError("PolynomialMap cannot be exported to ONNX; use SVC(kernel='poly') instead")
    if isinstance(model, _native.LdaModel) and not last:
        return _Projection(step)
    if isinstance(step, Pipeline):
        step = copy.copy(step)
        step.steps = [
            (name, _exportable(inner, last and k == len(step.steps)))
            for k, (name, inner) in enumerate(step.steps, 1)
        ]
    return step


def to_onnx(estimator: Any, X: MatrixLike = None, *, dtype: DTypeLike = np.float32) -> Any:
    """Return the ONNX model of a fitted classifier, or of a pipeline that has some.

    The input is one matrix "X" of `dtype`, unless a sample X, such as a frame, sets the inputs.
    The outputs are "label" and "probabilities". The second has one column a class, and holds
    decision scores if the classifier gives no probabilities.
    """
    import skl2onnx
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(estimator)
    if callable(getattr(estimator, "kernel", None)):
        raise ValueError(_NO_FORMULA)
    sample = np.zeros((1, estimator.n_features_in_), dtype) if X is None else X[:1]
    return skl2onnx.to_onnx(_exportable(estimator), sample, target_opset=_OPSETS)
