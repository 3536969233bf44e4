"""scikit-learn's own checks."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import ldfcore
from problems import blobs, classifiers

ESTIMATORS = [
    ldfcore.SVC(),
    ldfcore.SVC(kernel="precomputed"),
    ldfcore.SVC(probability=True),
    ldfcore.SVCCV([1, 100], [0.1], cv=2),
    ldfcore.NystroemSVC(),
    ldfcore.LinearSVC(),
    ldfcore.LinearSVC(loss="hinge"),
    ldfcore.LinearDiscriminantAnalysis(),
    ldfcore.MSEClassifier(),
    ldfcore.Perceptron(),
    ldfcore.HoKashyap(),
    ldfcore.LPClassifier(),
    ldfcore.PolynomialMap(),
]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def expected_failures(estimator):
    names = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    separates = isinstance(estimator, ldfcore.Perceptron | ldfcore.HoKashyap | ldfcore.LPClassifier)
    reason = "the check's data is separable, so many hyperplanes are optimal; see test_inputs.py"
    return dict.fromkeys(names if separates else [], reason)


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures, xfail_strict=False)
def test_check_estimator(estimator, check):
    if "weight_equivalence" in check.func.__name__ and hasattr(estimator, "tol"):
        estimator = clone(estimator).set_params(tol=1e-13)  # The check wants seven digits.
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS[2:], ids=repr)
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("estimator", classifiers(), ids=repr)
def test_calibrated_classifier_wraps_it(estimator):
    X, y = blobs(150, 3, 3, distance=4)
    probabilities = CalibratedClassifierCV(estimator, cv=3).fit(X, y).predict_proba(X)
    assert np.mean(probabilities.argmax(1) == y) > 0.9
