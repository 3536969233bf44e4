"""The kernel support vector classifier."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import _num_samples

from . import _native
from ._base import (
    CLASS_WEIGHT,
    COST,
    ITERATIVE,
    NON_NEGATIVE,
    POSITIVE,
    Constraints,
    NativeClassifier,
    draw_seed,
    row_if_single,
)
from ._inputs import Array, Floats, MatrixLike, as_matrix

FORMULAS = {"linear", "poly", "rbf", "sigmoid"}
KERNEL: Constraints = {
    "kernel": [StrOptions(FORMULAS)],
    "degree": [Interval(Integral, 0, 2**31, closed="left")],
    "gamma": [StrOptions({"scale", "auto"}), *NON_NEGATIVE],
    "coef0": [Interval(Real, None, None, closed="neither")],
}


def native_kernel(
    name: str, gamma: float | str, coef0: float, degree: int, width: int
) -> _native.Kernel:
    value = {"scale": None, "auto": 1 / width}[gamma] if isinstance(gamma, str) else float(gamma)
    return _native.Kernel(getattr(_native.KernelType, name), value, coef0, degree)


def _gives_probabilities(estimator: Any) -> bool:
    if not estimator.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class KernelClassifier(NativeClassifier):
    """An estimator whose model is a kernel SVM, which may be calibrated."""

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: MatrixLike) -> Floats:
        """Return the probability of each class."""
        return self._apply_calibrated("predict_proba", X)

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: MatrixLike) -> Floats:
        """Return the logarithm of the probability of each class."""
        return self._apply_calibrated("predict_log_proba", X)

    def _apply_calibrated(self, method: str, X: MatrixLike) -> Floats:
        if not self._fitted_model().sigmoids.size:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._apply(method, X)


class SVC(KernelClassifier):
    """Support vector classification with a kernel, one class against one.

    It minimises ``|w|^2 / 2 + C sum(slack)``, and checks the result in float64.

    Parameters
    ----------
    C : float, default=1.0
        The cost of slack. ``inf`` asks for a hard margin, and raises `NotSeparableError` if there
        is none.
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed"} or callable, default="rbf"
        A callable takes two sets of samples and returns their kernel matrix.
    degree : int, default=3
    gamma : {"scale", "auto"} or float, default="scale"
        "scale" is ``1 / (n_features * X.var())`` and "auto" is ``1 / n_features``.
    coef0 : float, default=0.0
    shrinking : bool, default=True
    probability : bool, default=False
        Calibrate by cross-validation. `predict` and `decision_function` then follow the
        probabilities.
    tol : float, default=1e-3
        The largest violation of the optimality conditions that counts as converged.
    cache_size : float, default=200
        Megabytes of kernel rows to keep at most, over all threads.
    class_weight : dict, "balanced" or None, default=None
    verbose : bool, default=False
        Show a progress bar.
    max_iter : int, default=-1
        SMO steps for each pair of classes, or -1 to go on until convergence or a stall.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
    break_ties : bool, default=True
        Break tied votes by confidence, so that `predict` agrees with `decision_function`.
    random_state : int, RandomState or None, default=None
        Draws the folds for `probability`.
    warm_start : bool, default=False
        Start from the last fit, which helps if the rows are the same.
    time_limit : float or None, default=None
        Seconds after which the fit returns its best model so far.
    n_jobs : int or None, default=None
        Threads; None uses all cores. The result does not depend on it.

    Attributes
    ----------
    classes_, class_weight_, coef_, dual_coef_, fit_status_, intercept_, n_iter_, n_support_,
    shape_fit_, support_, support_vectors_
        As in scikit-learn.
    margin_ : float or ndarray of shape (n_pairs,)
        ``1 / |w|``, the distance in feature space from the boundary to either margin.
    model_ : SvmModel
        The native model.
    summary_ : Summary
        Has also ``objective`` (the dual, summed over pairs), ``gap`` (relative),
        ``kkt_violation`` and ``cache_hit_rate``.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **ITERATIVE,
        **KERNEL,
        "C": COST,
        "kernel": [StrOptions({*FORMULAS, "precomputed"}), callable],
        "shrinking": ["boolean"],
        "probability": ["boolean"],
        "warm_start": ["boolean"],
        "tol": POSITIVE,
        "cache_size": POSITIVE,
        "class_weight": CLASS_WEIGHT,
        "decision_function_shape": [StrOptions({"ovr", "ovo"})],
        "break_ties": ["boolean"],
        "random_state": ["random_state"],
    }
    _native_fit = _native.fit_svm
    model_: _native.SvmModel

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], MatrixLike] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = True,
        random_state: Any = None,
        warm_start: bool = False,
        time_limit: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.warm_start = warm_start
        self.time_limit = time_limit
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _settings(self, width: int) -> dict[str, Any]:
        name = "precomputed" if callable(self.kernel) else self.kernel
        return {
            "c": self.C,
            "kernel": native_kernel(name, self.gamma, self.coef0, self.degree, width),
            "tolerance": self.tol,
            "cache_megabytes": self.cache_size,
            "shrinking": bool(self.shrinking),
            "probability": bool(self.probability),
            "seed": draw_seed(self.random_state) if self.probability else 0,
            "start": vars(self).get("model_") if self.warm_start else None,
        }

    def _take_results(self, summary: dict[str, Any]) -> None:
        self.n_iter_ = summary.pop("pair_iterations")
        self.class_weight_ = summary.pop("class_weight")

    def _cure(self, status: str) -> str:
        linear = status == "stalled" and self.kernel == "linear"
        return super()._cure(status) + (" LinearSVC copes with any scaling." if linear else "")

    def _checked(self, X: MatrixLike, *, reset: bool = False) -> MatrixLike:
        if not callable(self.kernel):
            data = super()._checked(X, reset=reset)
            if reset:
                self.shape_fit_ = data.shape
            return data
        # The callable gets the samples as they are: they may be texts or graphs.
        if reset:
            self._fit_samples = X
            self.shape_fit_ = getattr(X, "shape", (_num_samples(X),))
        values = as_matrix(self.kernel(X, self._fit_samples))
        expected = (_num_samples(X), _num_samples(self._fit_samples))
        if values.shape != expected:
            raise ValueError(f"the kernel returned shape {values.shape}, not {expected}")
        return values

    def predict(self, X: MatrixLike) -> Array:
        """Return the class of each row of X."""
        by_votes = not self.break_ties and not self._fitted_model().sigmoids.size
        return self._decode(self._apply("predict_by_votes" if by_votes else "predict", X))

    def decision_function(self, X: MatrixLike) -> Floats:
        """Return one score a class, or a pair of classes with ``decision_function_shape="ovo"``.

        Two classes have a single score, positive for the second.
        """
        if self.decision_function_shape == "ovo" and len(self._fitted_model().classes) > 2:
            return self._apply("pairwise_values", X)
        return super().decision_function(X)

    def _signed(self, values: Floats) -> Floats:
        """scikit-learn turns the signs of two classes, so that positive means the second."""
        return -values if len(self.classes_) == 2 else values

    @property
    def support_(self) -> Array:
        return np.array(self._fitted_model().support, dtype=np.int32)

    @property
    def n_support_(self) -> Array:
        return np.array(self._fitted_model().support_counts, dtype=np.int32)

    @property
    def support_vectors_(self) -> MatrixLike:
        vectors = self._fitted_model().support_vectors
        return vectors if vectors.shape[1] else np.empty((0, 0))

    def _like_the_input(self, values: Floats) -> MatrixLike:
        """As in scikit-learn, a sparse fit has sparse coefficients, and they cannot be changed."""
        values = self._signed(values)
        if sparse.issparse(self.model_.support_vectors):
            matrix = sparse.csr_matrix(values)
            matrix.data.setflags(write=False)
            return matrix
        values.setflags(write=False)
        return values

    @property
    def dual_coef_(self) -> MatrixLike:
        return self._like_the_input(self._fitted_model().coefficients)

    @property
    def intercept_(self) -> Floats:
        model = self._fitted_model()
        linear = model.kernel.type == _native.KernelType.linear
        return self._signed(model.hyperplanes()[1] if linear else model.intercepts)

    @property
    def coef_(self) -> MatrixLike:
        if self._fitted_model().kernel.type != _native.KernelType.linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._like_the_input(self.model_.hyperplanes()[0])

    @property
    def margin_(self) -> Any:
        return row_if_single(self._fitted_model().margins)

    @property
    def fit_status_(self) -> int:
        return int(self.summary_.status != "converged")
