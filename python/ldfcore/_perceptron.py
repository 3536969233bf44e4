"""The perceptron."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import StrOptions

from . import _native
from ._base import (
    CLASS_WEIGHT,
    ITERATIVE,
    NON_NEGATIVE,
    POSITIVE,
    Constraints,
    LinearClassifier,
    draw_seed,
)
from ._inputs import Floats, LabelCodes, MatrixLike, as_labels, as_weights


class Perceptron(LinearClassifier):
    """Adds misclassified rows to the weights until none is left.

    If `max_iter` passes do not get there, it warns and keeps the weights with the fewest errors.

    Parameters
    ----------
    rule : {"single", "batch"}, default="single"
        Correct after each row, or once a pass.
    multiclass : {"machine", "ovr"}, default="machine"
        One linear machine with Kesler's update, or each class against the rest.
    margin : float, default=0.0
        A row is corrected while its class leads by at most this.
    eta0 : float, default=1.0
    average : bool, default=False
        Return the average of the weights over all rows seen.
    shuffle : bool, default=True
    random_state : int, RandomState or None, default=0
    class_weight : dict, "balanced" or None, default=None
    max_iter : int, default=1000
    time_limit, verbose, n_jobs
        As for `SVC`.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_
    separable_ : True or None
        True if the model makes no error. `check_separability` can also prove the opposite.
    history_ : ndarray of shape (n_iter_,)
        The perceptron criterion after each pass.
    summary_ : Summary
        Has also ``errors`` (of the model) and ``mistakes`` (corrections made).
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **ITERATIVE,
        "rule": [StrOptions({"single", "batch"})],
        "multiclass": [StrOptions({"machine", "ovr"})],
        "margin": NON_NEGATIVE,
        "eta0": POSITIVE,
        "average": ["boolean"],
        "shuffle": ["boolean"],
        "random_state": ["random_state"],
        "class_weight": CLASS_WEIGHT,
    }
    _native_fit = _native.fit_perceptron
    _results = ("separable", "history")
    model_: _native.LinearModel
    separable_: bool | None
    history_: Floats

    def __init__(
        self,
        *,
        rule: str = "single",
        multiclass: str = "machine",
        margin: float = 0.0,
        eta0: float = 1.0,
        average: bool = False,
        shuffle: bool = True,
        random_state: Any = 0,
        class_weight: Mapping[Any, float] | str | None = None,
        max_iter: int = 1000,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.rule = rule
        self.multiclass = multiclass
        self.margin = margin
        self.eta0 = eta0
        self.average = average
        self.shuffle = shuffle
        self.random_state = random_state
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def _settings(self, width: int) -> dict[str, Any]:
        return {
            "batch": self.rule == "batch",
            "machine": self.multiclass == "machine",
            "margin": self.margin,
            "rate": self.eta0,
            "average": bool(self.average),
            "shuffle": bool(self.shuffle),
            "seed": draw_seed(self.random_state),
        }

    def _take_results(self, summary: dict[str, Any]) -> None:
        self._state = summary.pop("state")
        self._one_pass = summary.pop("one_pass", False)
        super()._take_results(summary)

    def _warns(self) -> bool:
        return super()._warns() and not self._one_pass

    def _cure(self, status: str) -> str:
        return (
            "The classes may not be linearly separable, which check_separability decides. "
            "If they are, raise max_iter or standardise the features."
        )

    def partial_fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "Perceptron":
        """Make one pass over these rows. The first call needs `classes` unless y has them all."""
        with self._fitting():
            if self.class_weight == "balanced":
                raise ValueError('class_weight="balanced" needs all rows at once; give a dict')
            first = "model_" not in vars(self)
            labels = as_labels(y)
            data = self._checked(X, reset=first)
            if first:
                codes = LabelCodes.of(labels if classes is None else as_labels(classes))
            else:
                codes = LabelCodes(self.classes_, self.model_.classes)
                if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                    raise ValueError(
                        f"classes is not the same as on the first call: {self.classes_}"
                    )
            history = np.empty(0) if first else self.history_
            fit = partial(
                _native.fit_perceptron,
                data,
                codes.encode_known(labels),
                sample_weight=as_weights(sample_weight),
            )
            resume = {
                "resume": {"classes": codes.codes} if first else self._state,
                "max_iterations": 1,
            }
            model, summary = self._run(fit, codes, self._settings(data.shape[1]) | resume)
            # A clean batch says nothing of the earlier ones.
            verdict = summary["separable"] if first else None
            summary |= {
                "one_pass": True,
                "separable": verdict,
                "history": np.append(history, summary["history"]),
            }
            self._adopt(model, summary, codes)
        return self
