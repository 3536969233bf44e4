from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ldfcore import SVC, PolynomialMap, capacity, check_separability
from oracles import kernel_matrix
from problems import XOR, blobs


@pytest.mark.parametrize(("degree", "gamma", "coef0"), [(1, 1, 1), (2, 0.5, 0), (4, 0.3, 2.5)])
def test_polynomial_map_has_the_kernels_dot_products(degree, gamma, coef0):
    X = blobs(20, 3)[0]
    transformer = PolynomialMap(degree, gamma, coef0)
    mapped = transformer.fit_transform(X)
    assert_allclose(mapped @ mapped.T, kernel_matrix(X, X, "poly", gamma, coef0, degree))
    assert (
        len(transformer.get_feature_names_out())
        == mapped.shape[1]
        == np.linalg.matrix_rank(transformer.transform(blobs(99, 3)[0]))
    )
    assert capacity.vc_dimension(3, degree, coef0 == 0) == mapped.shape[1] + (coef0 == 0)


def test_polynomial_map_separates_xor_and_refuses_absurd_widths():
    transformer = PolynomialMap()
    assert check_separability(transformer.fit_transform(XOR[0]), XOR[1]).separable is True
    assert list(transformer.get_feature_names_out()) == ["1", "x0", "x1", "x0^2", "x0 x1", "x1^2"]
    with pytest.raises(ValueError, match="monomials; the limit"):
        PolynomialMap(5).fit(np.ones((2, 784)))


@pytest.mark.parametrize(
    ("points", "shattered"),
    [
        ([[0, 0], [1, 0], [0, 1]], True),
        (XOR[0], False),
        ([[0.1, 0.2], [0.2, 0.4], [0.3, 0.6]], False),
        ([[1, 1], [1, 1]], False),
        ([[0, 0], [1e-9, 0], [0, 1e9]], True),
    ],
)
def test_shatters_means_every_labelling_is_separable(points, shattered):
    labellings = [y for y in product([0, 1], repeat=len(points)) if 0 < sum(y) < len(points)]
    assert (
        capacity.shatters(points)
        is shattered
        is all(check_separability(points, y) for y in labellings)
    )


def test_vc_bound():
    assert capacity.vc_dimension(2) == 3
    assert capacity.vc_bound(0.1, 100, 10_000) == pytest.approx(
        0.1 + np.sqrt((100 * (np.log(200) + 1) + np.log(80)) / 10_000)
    )
    assert np.all(np.diff([capacity.vc_bound(0, h, 1000) for h in np.logspace(0, 6, 30)]) >= 0)
    with pytest.raises(ValueError, match="eta"):
        capacity.vc_bound(0, 3, 10, eta=2)


def test_radius_margin_bound_on_known_geometry():
    X, y = np.array([[-1.0, 3], [-1, -3], [1, 0], [9, 0]]), [0, 0, 1, 1]
    svc = SVC(kernel="linear", C=np.inf, tol=1e-9).fit(X, y)
    assert capacity.radius_margin_bound(svc) == pytest.approx(9)
    assert capacity.radius_margin_bound(svc, X) == pytest.approx(5.45**2)
    # Far apart, n points are a regular simplex in feature space: R^2 = 1 - 1/n and |w|^2 = n.
    far = SVC(gamma=100, C=np.inf, tol=1e-9).fit(np.arange(10)[:, None], np.arange(10) % 2)
    assert capacity.radius_margin_bound(far) == pytest.approx(9)
