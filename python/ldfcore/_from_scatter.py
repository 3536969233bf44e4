"""The estimators that scatter matrices determine, and that can therefore learn batch by batch."""

from functools import partial
from typing import Any, ClassVar, TypeVar

from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from ._base import LinearClassifier, NativeFit
from ._inputs import LabelCodes, MatrixLike, as_labels
from ._scatter import Scatter, from_native, scatter_matrices, to_native

_Self = TypeVar("_Self", bound="ScatterClassifier")


class ScatterClassifier(LinearClassifier):
    _native_fit_to_scatter: ClassVar[NativeFit]
    _scatter: Scatter | None

    def _adopt(self, model: Any, summary: dict[str, Any], codes: LabelCodes) -> None:
        parts = summary.pop("scatter")
        self._scatter = None if parts is None else from_native(parts, codes)
        super()._adopt(model, summary, codes)

    def _fitted_model(self) -> Any:
        if "model_" not in vars(self) and "_scatter" in vars(self):
            raise NotFittedError(
                f"there is no model until partial_fit has seen {self._classes_needed()} classes; "
                "the rows so far are kept, also by pickle"
            )
        return super()._fitted_model()

    def _classes_needed(self) -> int:
        return 2

    def partial_fit(
        self: _Self,
        X: MatrixLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> _Self:
        """Add rows. The result equals one fit to all rows so far, those given to `fit` included.

        A class may first appear in any batch. Until there are enough classes, the rows are kept in
        the statistics but there is no model. If `classes` is given, y must stay within it.
        """
        with self._fitting():
            earlier = vars(self).get("_scatter")
            if earlier is None and "model_" in vars(self):
                raise ValueError(
                    "the last fit kept no scatter to add to, as it had more features than rows, "
                    "iterated, or was given b; use partial_fit from the first batch on"
                )
            if classes is not None:
                LabelCodes.of(as_labels(classes)).encode_known(as_labels(y))
            data = self._checked(X, reset=earlier is None)
            scatter = scatter_matrices(data, y, sample_weight, n_jobs=self.n_jobs)
            self._scatter = scatter = scatter if earlier is None else earlier.merge(scatter)
            if len(scatter.classes) >= self._classes_needed():
                codes = LabelCodes.of(scatter.classes)
                fit = partial(type(self)._native_fit_to_scatter, to_native(scatter, codes))
                self._adopt(*self._run(fit, codes, self._settings(data.shape[1])), codes)
        return self
