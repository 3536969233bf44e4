import numpy as np
import onnx
import onnxruntime
import pytest
import skl2onnx
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ldfcore
from problems import blobs, classifiers

pytestmark = pytest.mark.filterwarnings("ignore:Perceptron stopped")


def run(exported, X):
    onnx.checker.check_model(exported, full_check=True)
    return onnxruntime.InferenceSession(exported.SerializeToString()).run(None, {"X": X})


@pytest.mark.parametrize(
    "names", [np.array([-3, 7]), np.array(["a", "b $", "ç", "ü"])], ids=["two", "four"]
)
@pytest.mark.parametrize(
    "model",
    [
        *classifiers(),
        ldfcore.SVC(kernel="poly", coef0=1),
        ldfcore.SVC(kernel="sigmoid", gamma=0.01),
    ],
    ids=repr,
)
def test_labels_and_scores_survive(model, names):
    X, y = blobs(200, 4, len(names))
    model = clone(model).fit(sparse.csr_matrix(X + 5), names[y])
    new = 2 * blobs(300, 4, seed=1)[0] + 5
    labels, scores = run(ldfcore.to_onnx(model, dtype=np.float64), new)
    assert_array_equal(labels, model.predict(new))
    expected = getattr(model, "predict_proba", model.decision_function)(new)
    assert_allclose(scores if expected.ndim == 2 else scores[:, 1], expected, atol=1e-7)


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (ldfcore.SVC(probability=True), 2),
        (ldfcore.SVC(break_ties=False), 5),
        (ldfcore.LinearDiscriminantAnalysis(costs=[[0, 1], [9, 0]]), 2),
    ],
    ids=repr,
)
def test_options_that_move_predictions_are_kept(model, classes):
    X, y = blobs(400, 2, classes, distance=0.5)
    X = X.astype(np.float32)
    assert_array_equal(run(ldfcore.to_onnx(model.fit(X, y)), X)[0], model.predict(X.astype(float)))


def test_whole_pipelines_export():
    X, y = blobs(200, 5, 3)
    X = X.astype(np.float32)
    plain = make_pipeline(StandardScaler(), ldfcore.SVC()).fit(X, y)
    assert_array_equal(run(skl2onnx.to_onnx(plain, X[:1], target_opset=17), X)[0], plain.predict(X))
    reduced = make_pipeline(
        StandardScaler(), ldfcore.LinearDiscriminantAnalysis(), ldfcore.SVC()
    ).fit(X, y)
    assert_array_equal(run(ldfcore.to_onnx(reduced), X)[0], reduced.predict(X))


def test_what_cannot_be_exported_is_named():
    X, y = blobs(60, 3, 3)
    for model, cause in [
        (ldfcore.SVC(kernel="precomputed").fit(X @ X.T, y), "precomputed or callable"),
        (ldfcore.SVC(kernel=np.inner).fit(X, y), "precomputed or callable"),
        (ldfcore.SVC(probability=True).fit(X, y), "more than two classes"),
        (
            make_pipeline(ldfcore.PolynomialMap(), ldfcore.MSEClassifier()).fit(X, y),
            "PolynomialMap",
        ),
        (ldfcore.SVC(), "not fitted"),
    ]:
        with pytest.raises(ValueError, match=cause):
            ldfcore.to_onnx(model)
