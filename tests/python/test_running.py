"""Limits, interrupts, threads, forks and memory."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import ldfcore
from problems import blobs, classifiers

ITERATIVE = [model for model in classifiers() if hasattr(model, "max_iter")]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, fork or signals")


def run_python(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("model", ITERATIVE, ids=repr)
@pytest.mark.parametrize(
    ("limit", "status"),
    [({"max_iter": 2}, "iteration_limit"), ({"time_limit": 1e-9}, "time_limit")],
)
def test_a_limit_warns_and_leaves_a_usable_model(model, limit, status):
    X, y = blobs(500, 4, distance=3)
    with pytest.warns(ConvergenceWarning, match=status):
        model = clone(model).set_params(**limit).fit(X, y)
    assert model.summary_.status == status
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize("model", ITERATIVE, ids=repr)
def test_verbose_shows_one_bar_and_the_default_is_silent(model, capfd):
    X, y = blobs(distance=9)
    clone(model).fit(X, y)
    assert capfd.readouterr() == ("", "")
    clone(model).set_params(verbose=True).fit(X, y)
    shown = capfd.readouterr().err
    assert "100%" in shown
    assert shown.count("\n") == 1


def interrupt(work):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    timer.join()


@linux_only
@pytest.mark.parametrize(
    "model",
    [
        ldfcore.SVC(C=1e4),
        ldfcore.SVCCV(),
        ldfcore.NystroemSVC(n_components=3000),
        ldfcore.Perceptron(max_iter=10**6),
        ldfcore.HoKashyap(method="classic", eta0=1e-6, tol=1e-30),
        ldfcore.LPClassifier(),
    ],
    ids=repr,
)
def test_ctrl_c_stops_a_fit_before_it_ends(model):
    X, y = blobs(100_000, 100, 3, distance=1)
    interrupt(lambda: model.fit(X, y))
    assert not hasattr(model, "model_")
    assert model.fit(*blobs(40, 2, distance=20)).score(*blobs(40, 2, distance=20)) == 1


@linux_only
def test_ctrl_c_stops_a_prediction():
    svc = ldfcore.SVC().fit(*blobs(5000, 20, distance=0))
    rows = np.broadcast_to(np.ones(20), (20_000_000, 20))
    interrupt(lambda: svc.predict(rows))


def fitted_bytes(model):
    return pickle.dumps(clone(model).fit(*blobs(4000, 30, 3, distance=7)).model_)


@linux_only
@pytest.mark.parametrize("model", classifiers(), ids=repr)
def test_threads_and_forks_give_identical_models(model):
    expected = fitted_bytes(clone(model).set_params(n_jobs=1))
    model = clone(model).set_params(n_jobs=3)
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(fitted_bytes, [model] * 8)) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(fitted_bytes, [model]).get(60) == expected


def test_one_model_predicts_from_many_threads():
    X, y = blobs(2000, 10, 3)
    svc = ldfcore.SVC().fit(X, y)
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(svc.decision_function, [X] * 8))
    assert_array_equal(results, [svc.decision_function(X)] * 8)


MEMORY = """
    import resource, numpy as np, ldfcore
    from problems import blobs, classifiers
    def status(name):
        return int(open("/proc/self/status").read().split(name + ":")[1].split()[0]) / 1024
"""


@linux_only
def test_many_small_fits_keep_memory_flat():
    growth = run_python(
        MEMORY
        + """
    X, y = blobs(20, 2, distance=9)
    models = classifiers()
    for k in range(11_000):
        models[k % len(models)].fit(X, y).predict(X)
        if k == 1000:
            before = status("VmRSS")
    print(status("VmRSS") - before)
    """
    )
    assert float(growth) < 3


@linux_only
@pytest.mark.parametrize(
    ("data", "model", "megabytes"),
    [
        ("blobs(100, 50_000)", "LinearDiscriminantAnalysis(shrinkage='auto')", 100),
        ("blobs(8000, 200, distance=0)", "SVC(cache_size=20)", 20 + 20 + 60),
        ("blobs(500, 200)", "SVC(cache_size=8000)", 30),
    ],
)
def test_peak_memory_follows_the_job(data, model, megabytes):
    peak = run_python(
        MEMORY
        + f"""
    X, y = {data}
    before = status("VmRSS")
    ldfcore.{model}.fit(X, y)
    print(status("VmHWM") - before)
    """
    )
    assert float(peak) < megabytes


@linux_only
@pytest.mark.parametrize(
    "model",
    [
        "LinearDiscriminantAnalysis(n_jobs=2)",
        "SVC(cache_size=8000, n_jobs=2)",
        "LPClassifier(n_jobs=2)",
    ],
)
def test_a_memory_cap_gives_memory_error(model):
    assert "survived" in run_python(
        MEMORY
        + f"""
    X, y = blobs(9000, 4000, 3, distance=0)
    X = X.astype("float32")
    resource.setrlimit(resource.RLIMIT_AS, (int((status("VmSize") + 200) * 2**20), -1))
    try:
        ldfcore.{model}.fit(X, y)
    except MemoryError:
        ldfcore.{model}.fit(*blobs())
        print("survived")
    """
    )


def test_the_environment_caps_threads_and_instruction_set():
    code = "import ldfcore; print(ldfcore.build_info()['isa'], ldfcore._native.default_threads())"
    assert run_python(code, LDFCORE_ISA="baseline", OMP_NUM_THREADS="1") == "baseline 1"
