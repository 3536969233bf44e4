import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import ldfcore
from ldfcore import plot
from problems import blobs

NAMES = np.array([r"$\bad{$", "_hidden", "$5 to $9"])


def rendered(ax):
    ax.figure.draw_without_rendering()
    return ax


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", [ldfcore.SVC(), ldfcore.LinearSVC()], ids=repr)
def test_boundary_rings_support_vectors_and_keeps_text(model, classes):
    X, y = blobs(60, 2, classes)
    frame = pd.DataFrame(X, columns=["$x_$", "cost in $"])
    ax = rendered(
        plot.decision_boundary(model.fit(frame, NAMES[y]), frame, NAMES[y], ax=Figure().subplots())
    )
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(model.classes_)
    assert ax.get_xlabel() == "$x_$"
    assert_allclose(ax.collections[-1].get_offsets(), X[model.support_])
    with pytest.raises(ValueError, match="3 features"):
        plot.decision_boundary(model, *blobs(9, 3))


@pytest.mark.parametrize("classes", [2, 3])
def test_projection_has_both_views(classes):
    X, y = blobs(90, 4, classes)
    fisher, pca = plot.projection(X, NAMES[y], ax=Figure().subplots(1, 2))
    assert rendered(pca).get_title() == "PCA"
    assert len(fisher.collections) == (3 if classes == 3 else 0)


def test_history_and_search_show_the_numbers():
    X, y = blobs()
    model, search = (
        ldfcore.HoKashyap().fit(X, y),
        ldfcore.SVCCV([1, 2], [0.1, 1, 9], ["rbf", "linear"]).fit(X, y),
    )
    assert_allclose(
        plot.history(model, ax=Figure().subplots()).lines[0].get_ydata(), model.history_
    )
    for kernel in ("rbf", "linear"):
        shown = (
            rendered(plot.search(search, kernel=kernel, ax=Figure().subplots()))
            .images[0]
            .get_array()
        )
        assert_allclose(
            shown.ravel(),
            search.cv_results_["mean_test_score"][search.cv_results_["param_kernel"] == kernel],
        )
