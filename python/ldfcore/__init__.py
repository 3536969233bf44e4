"""Linear discriminants and support vector machines, as scikit-learn estimators."""

from . import capacity, dask, plot
from ._base import LinearClassifier, Summary
from ._files import dumps, load, loads, save
from ._lda import LinearDiscriminantAnalysis
from ._linear_svc import LinearSVC
from ._mse import MSEClassifier
from ._native import ModelFileError, NotSeparableError, build_info
from ._nystroem import NystroemSVC
from ._perceptron import Perceptron
from ._polynomial import PolynomialMap
from ._scatter import Scatter, fisher_criterion, generalized_eigh, scatter_matrices
from ._separability import HoKashyap, LPClassifier, Separability, check_separability
from ._svc import SVC
from ._svccv import SVCCV
from .onnx import to_onnx

__version__: str = build_info()["version"]

__all__ = [
    "SVC",
    "SVCCV",
    "HoKashyap",
    "LPClassifier",
    "LinearClassifier",
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "MSEClassifier",
    "ModelFileError",
    "NotSeparableError",
    "NystroemSVC",
    "Perceptron",
    "PolynomialMap",
    "Scatter",
    "Separability",
    "Summary",
    "build_info",
    "capacity",
    "check_separability",
    "dask",
    "dumps",
    "fisher_criterion",
    "generalized_eigh",
    "load",
    "loads",
    "plot",
    "save",
    "scatter_matrices",
    "to_onnx",
]
