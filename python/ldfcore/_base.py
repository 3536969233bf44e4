"""What the estimators share: the steps of a fit, its summary and its progress bar."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from . import onnx
from ._inputs import (
    Array,
    Floats,
    LabelCodes,
    MatrixLike,
    as_labels,
    as_weights,
    check_features,
    thread_count,
)

Constraints = dict[str, Any]
NativeFit = Callable[..., tuple[Any, dict[str, Any]]]
_Self = TypeVar("_Self", bound="NativeClassifier")

POSITIVE = [Interval(Real, 0, None, closed="neither")]
NON_NEGATIVE = [Interval(Real, 0, None, closed="left")]
COST = [Interval(Real, 0, None, closed="right")]
CLASS_WEIGHT = [StrOptions({"balanced"}), dict, None]
THREADED: Constraints = {"n_jobs": [Integral, None]}
ITERATIVE: Constraints = {
    **THREADED,
    "max_iter": [Interval(Integral, -1, None, closed="left"), None],
    "time_limit": [*COST, None],
    "verbose": ["verbose"],
}

_CURES = {
    "iteration_limit": "Raise max_iter, or standardise the features.",
    "time_limit": "Raise time_limit, or standardise the features.",
    "stalled": "The problem is too badly scaled to solve or to verify in float64: standardise the "
    "features, raise tol, or lower C.",
}


class Summary(SimpleNamespace):
    """How a fit ended, with the method's evidence as further attributes.

    Attributes
    ----------
    status : {"converged", "iteration_limit", "time_limit", "stalled"}
    iterations : int
    seconds : float
    """

    status: str
    iterations: int
    seconds: float


@contextmanager
def progress_bar(name: str, shown: bool) -> Iterator[Callable[[float], None] | None]:
    """Yield the callback through which the core moves the bar."""
    if not shown:
        yield None
        return
    with tqdm(total=100, desc=name, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda fraction: bar.update(int(100 * fraction) - bar.n)
        bar.update(100 - bar.n)


class NativeEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose fitted state is the native ``model_``."""

    _parameter_constraints: ClassVar[Constraints]
    model_: Any
    n_jobs: int | None
    n_features_in_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """Check the parameters, and keep the earlier fit whole if this one fails."""
        self._validate_params()
        earlier = vars(self).copy()
        try:
            yield
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(earlier)
            raise

    def _fitted_model(self) -> Any:
        if "model_" not in vars(self):
            check_is_fitted(self)
        return self.model_

    def _checked(self, X: MatrixLike, *, reset: bool = False) -> MatrixLike:
        return check_features(self, X, reset=reset)

    def _apply(self, method: str, X: MatrixLike) -> Array:
        """Call a method of the native model on checked input."""
        call = getattr(self._fitted_model(), method)
        result: Array = call(self._checked(X), thread_count(self.n_jobs))
        return result


class NativeClassifier(ClassifierMixin, NativeEstimator):  # type: ignore[misc]
    """Subclasses name the native fit, its settings, and the results that become attributes."""

    _native_fit: ClassVar[NativeFit]
    #: Moved from the native summary to attributes of these names with an underscore added.
    _results: ClassVar[tuple[str, ...]] = ()
    classes_: Array
    summary_: Summary

    def fit(
        self: _Self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> _Self:
        """Train on X and y. A weight of 0 drops a row, and a weight of k counts it k times."""
        with self._fitting():
            self._fit_rows(X, y, sample_weight)
        return self

    def _settings(self, width: int) -> dict[str, Any]:
        """The native fit's own settings, for input of this many columns."""
        raise NotImplementedError

    def _fit_rows(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, **more: Any
    ) -> None:
        labels = as_labels(y)
        data = self._checked(X, reset=True)
        codes = LabelCodes.of(labels)
        fit = partial(
            type(self)._native_fit,
            data,
            codes.encode(labels),
            sample_weight=as_weights(sample_weight),
        )
        self._adopt(*self._run(fit, codes, self._settings(data.shape[1]) | more), codes)

    def _run(
        self, fit: NativeFit, codes: LabelCodes, settings: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """Call a native fit, adding the settings that estimators have in common."""
        common: dict[str, Any] = {"threads": thread_count(self.n_jobs)}
        if hasattr(self, "class_weight"):
            common |= codes.class_weight_settings(self.class_weight)
        if hasattr(self, "max_iter"):
            common["max_iterations"] = None if self.max_iter == -1 else self.max_iter
            common["time_limit"] = self.time_limit
        with progress_bar(type(self).__name__, getattr(self, "verbose", False)) as progress:
            return fit(**common | settings, progress=progress)

    def _adopt(self, model: Any, summary: dict[str, Any], codes: LabelCodes) -> None:
        self.model_ = model
        self.classes_ = codes.decode(model.classes)
        if hasattr(self, "max_iter"):
            self.n_iter_ = summary["iterations"]
        self._take_results(summary)
        self.summary_ = Summary(**summary)
        if self._warns():
            warnings.warn(self._explain_status(), ConvergenceWarning, stacklevel=4)

    def _take_results(self, summary: dict[str, Any]) -> None:
        for name in self._results:
            setattr(self, f"{name}_", summary.pop(name))

    def _warns(self) -> bool:
        return self.summary_.status != "converged"

    def _explain_status(self) -> str:
        summary = self.summary_
        numbers = {**vars(summary), "tol": getattr(self, "tol", None)}
        evidence = ", ".join(
            f"{name}={value:.3g}" for name, value in numbers.items() if isinstance(value, float)
        )
        return (
            f"{type(self).__name__} stopped with status '{summary.status}' after "
            f"{summary.iterations} iterations ({evidence}). {self._cure(summary.status)}"
        )

    def _cure(self, status: str) -> str:
        return _CURES[status]

    def _decode(self, codes: Array) -> Array:
        return LabelCodes(self.classes_, self.model_.classes).decode(codes)

    def onnx_converter(self) -> Callable[..., None]:
        """How skl2onnx finds the converter, with no import or registration beforehand."""
        return onnx.convert

    def onnx_shape_calculator(self) -> Callable[..., None]:
        """See `onnx_converter`."""
        return onnx.set_shapes

    def predict(self, X: MatrixLike) -> Array:
        """Return the class of each row of X."""
        return self._decode(self._apply("predict", X))

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return one score a class; for two classes a single score, positive for the second."""
        return flatten_single(self._apply("decision_function", X))


def flatten_single(scores: Floats) -> Floats:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def row_if_single(values: Floats) -> Any:
    """Two classes have one hyperplane, whose results need no axis for it."""
    return values[0] if len(values) == 1 else values


def draw_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class LinearClassifier(NativeClassifier):
    """What every linear model can do. `load` returns one for a linear model saved from C++.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
    intercept_ : ndarray of shape (1,) or (n_classes,)
    """

    n_jobs: int | None = None

    def _linear(self) -> Any:
        return self._fitted_model()

    @property
    def coef_(self) -> Floats:
        weights: Floats = self._linear().weights
        return weights

    @property
    def intercept_(self) -> Floats:
        intercepts: Floats = self._linear().intercepts
        return intercepts

    def distance(self, X: MatrixLike) -> Floats:
        """Return the signed distance of each row from each hyperplane."""
        return flatten_single(self._linear().distance(self._checked(X), thread_count(self.n_jobs)))

    def margin_on(self, X: MatrixLike, y: ArrayLike) -> float:
        """Return the least distance of a row from its class's boundary; negative for an error."""
        linear = self._linear()
        codes = LabelCodes(self.classes_, linear.classes).encode_known(as_labels(y))
        return float(linear.margin(self._checked(X), codes, thread_count(self.n_jobs)))
