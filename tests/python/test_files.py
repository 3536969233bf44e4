import io
import json
import os
import pickle
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

import ldfcore
from problems import blobs, classifiers

RELEASED = Path(__file__).parents[1] / "models"


def named_problem():
    X, y = blobs(60, 3, 3, distance=8)
    return pd.DataFrame(X, columns=["a", "b $", "ü"]), np.array(["x y", "ñ", '"'])[y]


def assert_same_state(a, b):
    assert type(a) is type(b) or np.isscalar(a)
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same_state(a[key], b[key])
    elif type(a).__module__ == "ldfcore._native":
        assert pickle.dumps(a) == pickle.dumps(b)
    elif type(a).__module__.startswith("ldfcore"):
        assert_same_state(vars(a), vars(b))
    else:
        np.testing.assert_equal(a, b)


@pytest.mark.parametrize(
    "model",
    [*classifiers(), ldfcore.SVC(probability=True, class_weight={"ñ": 2}), ldfcore.PolynomialMap()],
    ids=repr,
)
def test_a_saved_estimator_comes_back_whole(model, tmp_path):
    X, y = named_problem()
    model = clone(model).fit(X, y)
    stream = io.BytesIO()
    ldfcore.save(model, stream)
    ldfcore.save(model, tmp_path / "model.ldf")
    assert stream.getvalue() == (tmp_path / "model.ldf").read_bytes() == ldfcore.dumps(model)
    stream.seek(0)
    for copy in (
        ldfcore.load(stream),
        ldfcore.load(tmp_path / "model.ldf"),
        *(pickle.loads(pickle.dumps(model, p)) for p in (0, 5)),
    ):
        assert_same_state(copy, model)
    assert ldfcore.dumps(model)[:8] in pickle.dumps(model)


@pytest.mark.parametrize(
    "model",
    [
        ldfcore.MSEClassifier(),
        ldfcore.LinearDiscriminantAnalysis(),
        ldfcore.Perceptron(average=True),
    ],
    ids=repr,
)
def test_training_goes_on_after_loading(model):
    X, y = named_problem()
    loaded = ldfcore.loads(ldfcore.dumps(model.partial_fit(X[:30], y[:30])))
    assert_array_equal(
        loaded.partial_fit(X[30:], y[30:]).coef_, model.partial_fit(X[30:], y[30:]).coef_
    )


@pytest.mark.parametrize("path", sorted(RELEASED.glob("v*/*.ldf")), ids=lambda path: path.stem)
def test_released_files_keep_their_results(path):
    recorded = json.loads((path.parent / "expected.json").read_text())
    model, X = ldfcore.load(path), pd.DataFrame(recorded["rows"], columns=recorded["columns"])
    X = X if hasattr(model, "feature_names_in_") else X.to_numpy()
    for method, expected in recorded[path.stem].items():
        result = getattr(model, method)(X)
        assert (
            list(result) == expected if method == "predict" else np.allclose(result, expected, 1e-9)
        )


def with_checksum(content):
    return content[:-4] + struct.pack("<I", zlib.crc32(content[:-4]))


def test_damage_is_named():
    good = ldfcore.dumps(ldfcore.MSEClassifier().fit(*blobs()))
    assert with_checksum(good) == good
    for content, cause in [
        (b"", "truncated"),
        (good[:-9], "truncated"),
        (pickle.dumps(print), "not an ldfcore model"),
        (good[:60] + b"?" + good[61:], "checksum"),
        (good[:8] + b"\2" + good[9:], "version 2, which is newer"),
        (with_checksum(good[:21] + struct.pack("<q", 2**60) + good[29:]), "runs past the end"),
        (with_checksum(good.replace(b"MSEClassifier", b"builtins.eval")), "Python section"),
    ]:
        with pytest.raises(ldfcore.ModelFileError, match=cause):
            ldfcore.loads(content)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    resource = pytest.importorskip("resource")
    X, y = blobs(2000, 50, distance=0)
    path = tmp_path / "model.ldf"
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(TypeError, match="cannot save kernel"):
        ldfcore.save(ldfcore.SVC(kernel=np.inner).fit(X[:9], y[:9]), path)
    svc, limits = (
        ldfcore.SVC().fit(sparse.csr_matrix(X), y),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            ldfcore.save(svc, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    ldfcore.save(svc, path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert_array_equal(ldfcore.load(path).decision_function(X), svc.decision_function(X))
    with pytest.raises(FileNotFoundError):
        ldfcore.load(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        ldfcore.load(tmp_path)


@pytest.mark.parametrize(
    "model",
    [
        ldfcore.SVC(probability=True),
        ldfcore.LinearDiscriminantAnalysis(),
        ldfcore.MSEClassifier(),
        ldfcore.NystroemSVC(),
    ],
    ids=repr,
)
def test_a_file_without_a_python_section_loads(model):
    X, y = blobs(classes=3)
    loaded = ldfcore.loads(model.fit(X, 2 * y).model_.__getstate__())
    assert_array_equal(loaded.predict(X), model.predict(X))
    assert hasattr(loaded, "predict_proba") == hasattr(model, "predict_proba")


@pytest.fixture
def programs():
    if "LDFCORE_EXAMPLES" not in os.environ:
        pytest.skip("LDFCORE_EXAMPLES does not name the folder of the built C++ examples")
    return Path(os.environ["LDFCORE_EXAMPLES"])


def serve(programs, path, X):
    rows = "\n".join(" ".join(map(repr, row)) for row in X.tolist())
    result = subprocess.run(
        [programs / "serve", path], input=rows, capture_output=True, encoding="utf-8", check=True
    )
    return result.stdout.splitlines()


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_models_cross_between_python_and_cpp(programs, tmp_path):
    path, new = tmp_path / "model.ldf", 4 * blobs(200, 3)[0]
    for model in classifiers():
        ldfcore.save(model.fit(*named_problem()), path)
        assert serve(programs, path, new) == list(model.predict(new))
    subprocess.run([programs / "train", path], check=True)
    svc = ldfcore.load(path)
    assert list(svc.feature_names_in_) == ["x", "y"]
    assert list(svc.predict(new[:, :2] / 4)) == serve(programs, path, new[:, :2] / 4)
    assert_allclose(svc.decision_function([[1.5, 0]]), 0, atol=0.5)
