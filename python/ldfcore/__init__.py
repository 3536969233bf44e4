"""Linear discriminants and support vector machines, as scikit-learn estimators."""

from ._base import Summary
from ._native import NotSeparableError, build_info
from ._svc import SVC

__version__: str = build_info()["version"]

__all__ = ["SVC", "NotSeparableError", "Summary", "build_info"]
