"""Every method on a small problem, in one figure: python examples/tour.py [FIGURE.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_wine, make_blobs, make_circles, make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import ldfcore
from ldfcore import capacity, plot

figure, axes = plt.subplots(3, 4, figsize=(16, 10.5), layout="constrained")
axes = iter(axes.flat)


def show(title, model, X, y):
    ax = plot.decision_boundary(model.fit(X, y), X, y, ax=next(axes))
    ax.set_title(title)
    if getattr(model, "certificate_", None) is not None:
        ax.plot(*(model.certificate_[y == 1] @ X[y == 1]), "k*", markersize=14)
    return model


# Fisher's directions separate the classes; PCA's follow the largest variance.
wine, cultivar = load_wine(return_X_y=True)
plot.projection(wine, cultivar, ax=[next(axes), next(axes)])

apart = make_blobs(80, centers=[[0, 0], [3, 2.5]], cluster_std=0.75, random_state=3)
mixed = make_blobs(120, centers=[[0, 0], [2, 1.5]], random_state=0)
three = make_blobs(150, centers=[[0, 0], [4, 1], [1, 4]], random_state=0)
perceptron = show("Perceptron", ldfcore.Perceptron(margin=2), *apart)
plot.history(perceptron, ax=next(axes))
show("Minimum squared error: a linear machine", ldfcore.MSEClassifier(), *three)

# On inseparable rows these two end with a point that lies in both convex hulls.
show("Ho-Kashyap; the star is in both hulls", ldfcore.HoKashyap(), *mixed)
show("Least total slack", ldfcore.LPClassifier(), *mixed)

rings = make_circles(120, noise=0.07, factor=0.5, random_state=0)
show(
    "Polynomial map, then Ho-Kashyap",
    make_pipeline(ldfcore.PolynomialMap(), ldfcore.HoKashyap()),
    *rings,
)
show("Linear SVM, hard margin", ldfcore.LinearSVC(C=np.inf), *apart)
moons = make_moons(200, noise=0.2, random_state=0)
svc = show("Gaussian SVM", ldfcore.SVC(C=10), *moons)
show(
    "Nystroem SVM, 20 landmarks", ldfcore.NystroemSVC(C=10, n_components=20, random_state=0), *moons
)
plot.search(ldfcore.SVCCV().fit(scale(wine), cultivar), ax=next(axes))

h = capacity.vc_dimension(2)
print(f"lines have VC dimension {h}")
print(f"they shatter a square: {capacity.shatters([[0, 0], [1, 1], [0, 1], [1, 0]])}")
print(f"the perceptron's true error is at most {capacity.vc_bound(0, h, len(apart[1])):.2f}")
print(f"the Gaussian SVM has R^2 / margin^2 = {capacity.radius_margin_bound(svc):.0f}")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "tour.png", dpi=70)
