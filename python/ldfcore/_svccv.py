"""Cross-validated search over an SVM's kernel, gamma and C."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv

from . import _native
from ._base import Constraints
from ._inputs import Array, Floats, LabelCodes, MatrixLike, as_labels, as_vector, as_weights
from ._svc import FORMULAS, SVC, KernelClassifier

_SHARED = (
    "degree",
    "coef0",
    "probability",
    "tol",
    "cache_size",
    "class_weight",
    "random_state",
    "max_iter",
    "time_limit",
    "n_jobs",
)


class SVCCV(KernelClassifier):
    """Finds the best `SVC` on a grid, as ``GridSearchCV`` would, sharing work between its fits.

    Parameters
    ----------
    Cs : list of floats or None, default=None
        None means 0.25, 1, 4, ..., 256.
    gammas : list of floats or None, default=None
        None means 1/16, 1/4, ..., 64 times the "scale" gamma of X; up to 4 times for "poly" and
        "sigmoid".
    kernels : str or list of {"rbf", "linear", "poly", "sigmoid"}, default="rbf"
    cv : int, splitter or iterable of (train, test), default=5
    scoring : str, callable or None, default=None
        Any single scikit-learn scorer; None is accuracy.
    degree, coef0, probability, tol, cache_size, class_weight, random_state
        As for `SVC`. All fits share the one `cache_size`.
    max_iter, verbose, n_jobs
        As for `SVC`.
    time_limit : float or None, default=None
        For the search, and again for the refit.

    Attributes
    ----------
    best_estimator_, best_index_, best_params_, best_score_, cv_results_, n_splits_, classes_
        As for ``GridSearchCV``.
    model_, summary_
        The best estimator's native model, and how the search's fits ended.
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **{name: SVC._parameter_constraints[name] for name in (*_SHARED, "verbose")},
        "Cs": ["array-like", None],
        "gammas": ["array-like", None],
        "kernels": ["array-like", str],
        "cv": ["cv_object"],
        "scoring": [str, callable, None],
    }
    model_: _native.SvmModel

    def __init__(
        self,
        Cs: ArrayLike | None = None,
        gammas: ArrayLike | None = None,
        kernels: str | Sequence[str] = "rbf",
        *,
        cv: Any = 5,
        scoring: str | Callable[..., float] | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        random_state: Any = None,
        max_iter: int = -1,
        time_limit: float | None = None,
        verbose: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.Cs = Cs
        self.gammas = gammas
        self.kernels = kernels
        self.cv = cv
        self.scoring = scoring
        self.degree = degree
        self.coef0 = coef0
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.random_state = random_state
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.verbose = verbose
        self.n_jobs = n_jobs

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> "SVCCV":
        """Search, then fit the best candidate to all rows. `groups` goes to the splitter."""
        with self._fitting():
            labels, weights = as_labels(y), as_weights(sample_weight)
            data = self._checked(X, reset=True)
            codes = LabelCodes.of(labels)
            splits = check_cv(self.cv, labels, classifier=True).split(data, labels, groups)
            folds = [tuple(np.arange(len(labels))[rows] for rows in split) for split in splits]
            if not folds:
                raise ValueError("cv gave no splits")
            settings = self._svc()._settings(data.shape[1]) | {
                "cs": as_vector("Cs", self.Cs),
                "kernels": self._native_kernels(),
                "folds": folds,
                "score": None
                if self.scoring is None
                else self._scorer(data, labels, weights, codes, folds),
            }
            search = partial(_native.search_svm, data, codes.encode(labels), sample_weight=weights)
            candidates, summary = self._run(search, codes, settings)
            self._tabulate(candidates)
            self.best_estimator_ = self._svc(**self.best_params_).fit(X, labels, weights)
            self._adopt(self.best_estimator_.model_, summary, codes)
        return self

    def _svc(self, **chosen: Any) -> SVC:
        return SVC(**{name: getattr(self, name) for name in _SHARED}, **chosen)

    def _native_kernels(self) -> list[_native.Kernel]:
        names = [self.kernels] if isinstance(self.kernels, str) else list(self.kernels)
        if not names or not FORMULAS.issuperset(names):
            raise ValueError(f"kernels is {self.kernels!r}; it must be among {sorted(FORMULAS)}")
        gammas = as_vector("gammas", self.gammas)
        return [
            _native.Kernel(getattr(_native.KernelType, name), gamma, self.coef0, self.degree)
            for name in names
            for gamma in ([None] if gammas is None or name == "linear" else gammas)
        ]

    def _scorer(
        self,
        data: MatrixLike,
        labels: Array,
        weights: Floats | None,
        codes: LabelCodes,
        folds: list[tuple[Array, ...]],
    ) -> Callable[[_native.SvmModel, int], float]:
        scorer = check_scoring(self._svc(), self.scoring)

        def score(model: _native.SvmModel, fold: int) -> float:
            svc = self._svc(**_kernel_params(model.kernel))
            svc.__dict__.update(
                model_=model, classes_=codes.decode(model.classes), n_features_in_=model.features
            )
            test = folds[fold][1]
            weighted = {} if weights is None else {"sample_weight": weights[test]}
            return float(scorer(svc, data[test], labels[test], **weighted))

        return score

    def _tabulate(self, candidates: list[tuple[Any, ...]]) -> None:
        kernels, costs, scores, fit_times, score_times = zip(*candidates, strict=True)
        params = [
            {"C": C, **_kernel_params(kernel)} for C, kernel in zip(costs, kernels, strict=True)
        ]
        results: dict[str, Any] = {"params": params}
        for name in ("C", "gamma", "kernel"):
            values = [candidate.get(name, np.nan) for candidate in params]
            results[f"param_{name}"] = np.ma.masked_array(
                values, [name not in candidate for candidate in params]
            )
        for name, table in {
            "fit_time": fit_times,
            "score_time": score_times,
            "test_score": scores,
        }.items():
            results[f"mean_{name}"], results[f"std_{name}"] = np.mean(table, 1), np.std(table, 1)
        for fold, column in enumerate(np.transpose(scores)):
            results[f"split{fold}_test_score"] = column
        means = results["mean_test_score"]
        if np.isnan(means).all():
            raise ValueError("every candidate's mean score is NaN; check the scorer and the folds")
        results["rank_test_score"] = rankdata(np.nan_to_num(-means, nan=np.inf), "min").astype(
            np.int32
        )
        self.cv_results_ = results
        self.n_splits_ = len(scores[0])
        self.best_index_ = int(np.argmin(results["rank_test_score"]))
        self.best_params_ = params[self.best_index_]
        self.best_score_ = float(means[self.best_index_])

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the score that `scoring` gives the best estimator."""
        if self.scoring is None:
            return float(super().score(X, y, sample_weight))
        weighted = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(check_scoring(self, self.scoring)(self, X, y, **weighted))


def _kernel_params(kernel: _native.Kernel) -> dict[str, Any]:
    name = kernel.type.name
    return {"kernel": name} if name == "linear" else {"gamma": kernel.gamma, "kernel": name}
