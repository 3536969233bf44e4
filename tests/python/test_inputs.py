"""Data as users have it, and bad data, for every classifier."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import ldfcore
from problems import blobs, classifiers

pytestmark = pytest.mark.filterwarnings("ignore:Perceptron stopped")


@pytest.fixture(params=classifiers(), ids=repr)
def model(request):
    return clone(request.param)


def whole_numbers():
    X, y = blobs(90, 4, 3, distance=1.5)
    return np.round(4 * X).clip(0), y


def untidy_csr(X):
    """Unsorted, with each entry in two halves, explicit zeros and 64-bit indices."""
    rows, cols = X.shape
    values = np.tile(X[:, ::-1] / 2, 2).ravel()
    matrix = sparse.csr_array(
        (values, np.tile(np.arange(cols)[::-1], 2 * rows), np.arange(rows + 1) * 2 * cols)
    )
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def unaligned(X):
    records = np.zeros(X.shape, [("pad", "u1"), ("value", "f8")])
    records["value"] = X
    return records["value"]


FORMS = {
    "float32": np.float32,
    "uint8": np.uint8,
    "big-endian": lambda X: X.astype(">f8"),
    "objects": lambda X: X.astype(object),
    "lists": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "reversed strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "frame": lambda X: pd.DataFrame(X, columns=list("abcd")).astype({"a": "Int64", "b": "float32"}),
    "csr": sparse.csr_matrix,
    "csr of ints": lambda X: sparse.csr_array(X.astype(np.int16)),
    "csc": sparse.csc_array,
    "untidy csr": untidy_csr,
}


def test_every_form_of_x_gives_the_same_model(model):
    X, y = whole_numbers()
    expected = model.fit(X, y).decision_function(X)
    for name, form in FORMS.items():
        scores = model.fit(form(X), y).decision_function(form(X))
        assert_allclose(scores, expected, atol=1e-3, err_msg=name)


def test_every_kind_of_label_comes_back(model):
    X, y = whole_numbers()
    expected = model.fit(X, y).predict(X)
    for names in (["a", "b $", "ç"], [-5, 0, 2**40], [-1.0, 2.0, 7.0]):
        for kind in (np.array, list, pd.Series, pd.Categorical):
            assert_array_equal(
                model.fit(X, kind([names[k] for k in y])).predict(X), np.array(names)[expected]
            )
    assert model.fit(X, y > 0).predict(X).dtype == bool
    assert_array_equal(model.fit(X, 3 * y - 1).model_.predict(X), 3 * expected - 1)


def test_predict_agrees_with_the_scores(model):
    X, y = blobs(200, 2, 5, distance=0.5)
    assert_array_equal(model.fit(X, y).predict(X), model.decision_function(X).argmax(1))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_shift_changes_no_prediction(model, form):
    X, y = blobs(100, 3, distance=9 if isinstance(model, ldfcore.Perceptron) else 2)
    if isinstance(model, ldfcore.NystroemSVC):
        model.set_params(n_components=100)  # A smaller sample depends on the values.
    expected = model.fit(X, y).predict(X)
    assert_array_equal(model.fit(form(X + 1e6), y).predict(form(X + 1e6)), expected)


def test_weights_mean_copies_and_zero_means_absent(model):
    X, y = blobs(120, 3, 4)
    counts = np.random.default_rng(0).integers(4, size=120) * (y != 0)
    if isinstance(model, ldfcore.SVCCV):
        model.set_params(Cs=[1])  # Copies would fall into other folds.
    if isinstance(model, ldfcore.Perceptron):
        model.set_params(shuffle=False, max_iter=5)
    if "class_weight" in model.get_params():
        model.set_params(class_weight="balanced" if hasattr(model, "C") else None)
    expected = model.fit(X.repeat(counts, 0), y.repeat(counts)).decision_function(X)
    assert_allclose(model.fit(X, y, counts).decision_function(X), expected, atol=1e-4)
    assert list(model.classes_) == [1, 2, 3]
    if hasattr(model, "support_"):
        assert counts[model.support_].min() > 0


def broken_csr(X, part, position, value):
    matrix = sparse.csr_matrix(X)
    getattr(matrix, part)[position] = value
    return matrix


def with_value(X, value):
    X = X.copy()
    X[7, 2] = value
    return X


def test_bad_input_is_named_and_leaves_the_last_fit_whole(model):
    X, y = blobs(60, 5)
    with pytest.raises(NotFittedError):
        model.predict(X)
    frame = pd.DataFrame(X[:, :3], columns=list("abc"))
    expected = model.fit(frame, y).decision_function(frame)
    for arguments, cause in [
        ((with_value(X, np.nan), y), "X contains NaN at row 7, column 2"),
        ((sparse.csr_matrix(with_value(X, -np.inf)), y), "X contains infinity at row 7, column 2"),
        ((with_value(X, 1e200), y), "too large"),
        ((np.ma.masked_greater(X, 2), y), "masked"),
        ((X[:0], y[:0]), "0 sample"),
        ((X, 0 * y), "one class"),
        ((X, y[1:]), "59"),
        ((X, X[:, 0]), "continuous"),
        ((X, np.where(y, "a", None)), "missing labels"),
        ((X, np.where(y, 1, np.nan)), "y contains NaN"),
        ((X, y, -np.ones(60)), "sample_weight is -1"),
        ((X, y, np.zeros(60)), "weight of zero"),
        ((X, y, np.ones(3)), "sample_weight has 3 values"),
        ((broken_csr(X, "indptr", 4, 10**6), y), "broken CSR offsets"),
        ((broken_csr(X, "indices", 4, 99), y), "column index"),
        ((pd.DataFrame(X).assign(text="red").rename(columns=str), y), "red"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(*arguments)
        assert_array_equal(model.decision_function(frame), expected)
    model.fit(X, y)
    for call in (model.predict, model.model_.predict):
        with pytest.raises(ValueError, match="X has 4 features"):
            call(X[:, :4])
        with pytest.raises(ValueError, match="X contains NaN at row 7"):
            call(with_value(X, np.nan))


def test_row_ids_as_labels_are_refused(model):
    with pytest.raises(ValueError, match=r"row ID|members in each class"):
        model.fit(np.ones((50_000, 2)), np.arange(50_000))


def test_constant_features_give_the_larger_class(model):
    y = np.arange(30) % 3 > 0
    predicted = model.fit(np.full((30, 2), 0.1), y).predict(np.full((1, 2), 0.1))
    assert predicted[0] or isinstance(model, ldfcore.Perceptron)
