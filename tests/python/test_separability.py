from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris

from ldfcore import HoKashyap, LPClassifier, check_separability
from oracles import assert_certificate, least_slack, signs
from problems import XOR, awkward, blobs, read_npz, with_gap


@pytest.mark.parametrize("batch", range(10))
def test_verdicts_and_objectives_equal_highs(batch):
    for seed in range(55 * batch, 55 * (batch + 1)):
        X, y, weights = awkward(seed, most_rows=90)
        lp, present = LPClassifier().fit(X, y, weights), weights > 0
        sides = signs(y, lp.classes_).T
        slacks = [least_slack(X, side, weights) for side in sides]
        expected = [slack < 1e-6 for slack in slacks]
        assert lp.summary_.objective == pytest.approx(sum(slacks), rel=1e-6, abs=1e-7), seed
        assert check_separability(X, y, weights).class_separable == expected, seed
        for model in (lp, HoKashyap().fit(X, y, weights)):
            assert model.class_separable_ == expected, seed
            assert model.separable_ is all(expected)
            for h, side in enumerate(sides):
                if expected[h]:
                    assert np.all((side * (X @ model.coef_[h] + model.intercept_[h]))[present] > 0)
                else:
                    assert_certificate(
                        np.atleast_2d(model.certificate_)[h, present], X[present], side[present]
                    )


@pytest.mark.parametrize(("points", "features"), [(6, 1), (7, 2), (8, 3), (8, 5)])
def test_counts_of_separable_labellings_follow_covers_formula(points, features):
    X = np.random.default_rng(0).normal(size=(points, features))
    mixed = [y for y in product([0, 1], repeat=points) if 0 < sum(y) < points]
    count = 2 + sum(check_separability(X, np.array(y)).separable for y in mixed)
    assert count == 2 * sum(comb(points - 1, k) for k in range(features + 1))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", [LPClassifier(), HoKashyap()], ids=repr)
def test_a_tiny_gap_and_wild_scales(model, seed):
    X, y = with_gap(400, 2 + 3 * seed, gap=1e-6, seed=seed)
    X *= np.logspace(-6, 6, X.shape[1])
    assert model.fit(X, y).separable_ is True
    assert model.score(X, y) == 1
    X, y = np.r_[X, X[-1:]], np.r_[y, 1 - y[-1]]
    assert model.fit(X, y).separable_ is False
    assert_certificate(model.certificate_, X, 2.0 * y - 1)


@pytest.mark.parametrize("seed", [1150, 1563])
def test_dependent_columns_do_not_send_the_weights_away(seed):
    X, y, weights = awkward(seed, most_rows=1500 if seed == 1150 else 150)
    assert np.abs(HoKashyap(tol=1e-12).fit(X, y, weights).coef_).max() < 10


def test_iris_and_xor():
    X, y = load_iris(return_X_y=True)
    setosa = check_separability(X, y == 0)
    assert np.array_equal(X @ setosa.coef + setosa.intercept > 0, y == 0)
    others = check_separability(X[50:], y[50:])
    assert others.separable is False
    assert_certificate(others.certificate, X[50:], 2.0 * y[50:] - 3)
    assert check_separability(X, y).class_separable == [True, False, False]
    assert_allclose(check_separability(*XOR).certificate, 0.5)


def test_both_ho_kashyap_methods_reach_one_minimum():
    X, y = blobs(200, 4)
    newton, classic = (HoKashyap(method=m, tol=1e-12).fit(X, y) for m in ("newton", "classic"))
    errors = (2 * y - 1) * newton.decision_function(X) - newton.b_
    assert errors.max() <= 1e-12
    assert newton.b_.min() >= 1
    assert_allclose((errors * (2 * y - 1)) @ np.c_[X, np.ones(200)], 0, atol=1e-8)
    assert_allclose(classic.coef_, newton.coef_, rtol=1e-4)
    assert newton.history_[-1] == pytest.approx(errors @ errors) == newton.summary_.objective
    assert np.all(np.diff(classic.history_) <= 1e-9)
    assert newton.n_iter_ < 12 < classic.n_iter_
    assert_certificate(classic.certificate_, X, 2.0 * y - 1)
    assert HoKashyap(method="classic").fit(*with_gap(100, 3, 0.1)).separable_ is True


def test_two_large_sides_are_decided_iteratively():
    X = sparse.random_array((11_000, 40_000), density=5e-4, format="csr", rng=0)
    y = np.arange(11_000) % 2
    assert check_separability(X, y).separable is True
    with pytest.raises(ValueError, match="limit is a side of 10000"):
        LPClassifier().fit(X, y)


def test_sonar_and_mushrooms_are_separable(data_folder):
    sonar = pd.read_csv(data_folder / "raw" / "sonar.csv", header=None)
    for X, y in [(sonar.iloc[:, :-1], sonar.iloc[:, -1]), read_npz(data_folder, "mushrooms")]:
        assert check_separability(X, y).separable is True
        assert LPClassifier().fit(X, y).score(X, y) == 1
