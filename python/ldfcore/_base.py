"""What the estimators share: the steps of a fit, its summary and its progress bar."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, ClassVar

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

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
    "stalled": "The problem is too badly scaled for float64: standardise the features, "
    "raise tol, or lower C.",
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
            vars(self).clear()
            vars(self).update(earlier)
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
    classes_: Array
    summary_: Summary

    def _train(
        self,
        fit: Callable[..., tuple[Any, dict[str, Any]]],
        X: MatrixLike,
        y: ArrayLike | None,
        sample_weight: ArrayLike | None,
        **settings: Any,
    ) -> None:
        """Run a native fit on checked X, adding the settings that estimators have in common."""
        labels = as_labels(y)
        codes = LabelCodes.of(labels)
        if hasattr(self, "class_weight"):
            settings |= codes.class_weight_settings(self.class_weight)
        if hasattr(self, "max_iter"):
            settings["max_iterations"] = None if self.max_iter == -1 else self.max_iter
            settings["time_limit"] = self.time_limit
        with progress_bar(type(self).__name__, getattr(self, "verbose", False)) as progress:
            model, summary = fit(
                X,
                codes.encode(labels),
                sample_weight=as_weights(sample_weight),
                threads=thread_count(self.n_jobs),
                progress=progress,
                **settings,
            )
        self._adopt(model, summary, codes)

    def _adopt(self, model: Any, summary: dict[str, Any], codes: LabelCodes) -> None:
        self.model_ = model
        self.classes_ = codes.decode(model.classes)
        self.summary_ = Summary(**summary)
        if self.summary_.status != "converged":
            warnings.warn(self._explain_status(), ConvergenceWarning, stacklevel=4)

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

    def predict(self, X: MatrixLike) -> Array:
        """Return the class of each row of X."""
        return self._decode(self._apply("predict", X))

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return one score a class; for two classes a single score, positive for the second."""
        return flatten_single(self._apply("decision_function", X))


def flatten_single(scores: Floats) -> Floats:
    return scores[:, 0] if scores.shape[1] == 1 else scores
