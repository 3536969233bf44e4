"""Figures of fitted models. Needs the ``plot`` extra. Each takes ``ax`` and returns it."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_is_fitted

from ._inputs import Array, Floats, MatrixLike, as_labels, as_matrix
from ._lda import LinearDiscriminantAnalysis

__all__ = ["decision_boundary", "history", "projection", "search"]

_MOST_IN_LEGEND = 12


def _axes(ax: Any, columns: int = 1) -> Any:
    import matplotlib.pyplot as plt

    return (
        plt.subplots(1, columns, figsize=(5 * columns, 4), layout="constrained")[1]
        if ax is None
        else ax
    )


def _colours(count: int) -> Floats:
    from matplotlib import colormaps

    return np.array(
        colormaps["tab10"](range(count))
        if count <= 10
        else colormaps["turbo"](np.linspace(0, 1, count))
    )


def _verbatim(artist: Any, content: object) -> None:
    """Users' text is shown as it is, never as a formula."""
    artist.set(text=str(content), parse_math=False, usetex=False)


def _dense(X: MatrixLike) -> Floats:
    matrix = as_matrix(X)
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def _draw_classes(ax: Any, points: Floats, labels: Array, classes: Array) -> None:
    """Two columns become a scatter plot, and one becomes histograms."""
    handles = []
    for label, colour in zip(classes, _colours(len(classes)), strict=True):
        own = points[labels == label]
        if points.shape[1] == 1:
            bins = np.histogram_bin_edges(points, 30)
            handles.append(ax.hist(own[:, 0], bins, color=colour, alpha=0.6)[2][0])
        else:
            handles.append(
                ax.scatter(*own.T, color=colour, s=16, edgecolors="white", linewidths=0.3)
            )
    if len(classes) <= _MOST_IN_LEGEND:
        legend = ax.legend(handles, ["class"] * len(classes), fontsize="small")
        for text, label in zip(legend.get_texts(), classes, strict=True):
            _verbatim(text, label)


def decision_boundary(
    estimator: Any, X: MatrixLike, y: ArrayLike, *, ax: Any = None, resolution: int = 300
) -> Any:
    """Draw the regions of a classifier or pipeline fitted to two features, with the rows X and y.

    Support vectors are ringed if X is the training data, and a two-class SVM gets dashed margins.
    """
    check_is_fitted(estimator)
    points, labels, classes = _dense(X), as_labels(y), estimator.classes_
    if points.shape[1] != 2:
        raise ValueError(f"X has {points.shape[1]} features; a boundary can be drawn for 2")
    ax = _axes(ax)
    padding = 0.08 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    across, up = np.meshgrid(
        *np.linspace(points.min(0) - padding, points.max(0) + padding, resolution).T
    )
    grid: Any = np.c_[across.ravel(), up.ravel()]
    names = list(getattr(X, "columns", ["feature 0", "feature 1"]))
    if hasattr(X, "columns"):
        grid = type(X)(dict(zip(names, grid.T, strict=True)))
    regions = np.searchsorted(classes, estimator.predict(grid)).reshape(across.shape)
    ax.imshow(
        _colours(len(classes))[regions],
        extent=(across.min(), across.max(), up.min(), up.max()),
        origin="lower",
        aspect="auto",
        alpha=0.18,
    )

    last = estimator[-1] if hasattr(estimator, "steps") else estimator
    last = getattr(last, "best_estimator_", last)
    if len(classes) == 2 and getattr(last, "costs", None) is None:
        scores = estimator.decision_function(grid).reshape(across.shape)
        ax.contour(across, up, scores, [0], colors="black", linewidths=1.2)
        if hasattr(last, "margin_") and not getattr(last, "probability", False):
            ax.contour(
                across, up, scores, [-1, 1], colors="black", linewidths=0.7, linestyles="dashed"
            )
    _draw_classes(ax, points, labels, classes)
    if hasattr(last, "support_") and len(points) == (
        last.slack_.shape[-1] if hasattr(last, "slack_") else last.shape_fit_[0]
    ):
        ax.scatter(
            *points[last.support_].T, s=60, facecolors="none", edgecolors="black", linewidths=0.6
        )
    _verbatim(ax.xaxis.label, names[0])
    _verbatim(ax.yaxis.label, names[1])
    return ax


def projection(
    X: MatrixLike,
    y: ArrayLike,
    *,
    lda: LinearDiscriminantAnalysis | None = None,
    ax: Sequence[Any] | None = None,
) -> Any:
    """Draw X along its best discriminant directions, beside as many principal components.

    `lda` is a fitted model to use in place of a default one, and `ax` is a pair of axes.
    """
    labels = as_labels(y)
    lda = lda or LinearDiscriminantAnalysis().fit(X, labels)
    fisher = np.asarray(lda.transform(X))[:, :2]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # Constant data has no variance ratio.
        principal = np.asarray(PCA(fisher.shape[1], random_state=0).fit_transform(as_matrix(X)))
    pair = _axes(ax, 2)
    for side, points, title, name in zip(
        pair,
        (fisher, principal),
        ("Discriminant analysis", "PCA"),
        ("direction", "component"),
        strict=True,
    ):
        _draw_classes(side, points, labels, lda.classes_)
        side.set(
            title=title, xlabel=f"{name} 1", ylabel=f"{name} 2" if points.shape[1] == 2 else "rows"
        )
    return pair


def history(estimator: Any, *, ax: Any = None) -> Any:
    """Draw the criterion after each step of a `Perceptron` or `HoKashyap`."""
    check_is_fitted(estimator)
    if not hasattr(estimator, "history_"):
        raise TypeError(f"{type(estimator).__name__} keeps no history; Perceptron and HoKashyap do")
    ax = _axes(ax)
    ax.plot(np.arange(1, len(estimator.history_) + 1), estimator.history_, marker=".")
    ax.set(xlabel="iteration", ylabel="criterion", title=type(estimator).__name__, ylim=(0, None))
    ax.xaxis.get_major_locator().set_params(integer=True)
    return ax


def search(estimator: Any, *, kernel: str | None = None, ax: Any = None) -> Any:
    """Draw the mean scores of an `SVCCV` over C and gamma, by default for its best kernel."""
    check_is_fitted(estimator)
    kernel = kernel or estimator.best_params_["kernel"]
    results = zip(
        estimator.cv_results_["params"], estimator.cv_results_["mean_test_score"], strict=True
    )
    scores = {(p["C"], p.get("gamma", 0)): score for p, score in results if p["kernel"] == kernel}
    if not scores:
        raise ValueError(f"the search did not try the kernel {kernel!r}")
    costs, gammas = (sorted(set(values)) for values in zip(*scores, strict=True))
    table = np.array([[scores[C, gamma] for gamma in gammas] for C in costs])
    ax = _axes(ax)
    # The colours go to the better half, where the choice is made.
    image = ax.imshow(
        table, origin="lower", aspect="auto", vmin=np.nanmedian(table) - np.nanstd(table) / 2
    )
    ax.figure.colorbar(image, ax=ax, label="mean score", extend="min")
    for (row, column), score in np.ndenumerate(table):
        colour = "black" if image.norm(score) > 0.6 else "white"
        weight = "bold" if score == np.nanmax(table) else "normal"
        ax.text(
            column,
            row,
            f"{score:.3f}",
            ha="center",
            va="center",
            size="x-small",
            color=colour,
            weight=weight,
        )
    ax.set_xticks(
        range(len(gammas)), [f"{gamma:.2g}" for gamma in gammas] if kernel != "linear" else [""]
    )
    ax.set_yticks(range(len(costs)), [f"{C:.3g}" for C in costs])
    ax.set(xlabel="gamma" if kernel != "linear" else "", ylabel="C", title=f"{kernel} kernel")
    return ax
