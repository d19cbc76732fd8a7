"""In place of the jenkspy package."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._fit import fit
from ._values import column

__all__ = ["JenksNaturalBreaks", "jenks_breaks"]


def _count(n_classes: Any) -> int:
    if isinstance(n_classes, float) and n_classes.is_integer():
        n_classes = int(n_classes)
    if not isinstance(n_classes, (int, np.integer)):
        raise TypeError(f"n_classes must be a whole number, not {type(n_classes).__name__}")
    if n_classes < 1:
        raise ValueError(f"n_classes is {n_classes}, and must be at least 1")
    return int(n_classes)


def jenks_breaks(values: Any, n_classes: int) -> list[Any]:
    """Return the least value, and then the greatest of each class, in the type of the values."""
    if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
        raise TypeError(f"values must be a sequence of numbers, not {type(values).__name__}")
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"values must be numbers, not {given.dtype}")
    k = _count(n_classes)
    rounded = column(given, "values must have one dimension")
    book = fit(rounded, k)
    if len(book) < k:
        raise ValueError(f"n_classes is {k}, but there are only {len(book)} unique values")
    if given.dtype.kind == "f" or max(-book.min[0], book.max[-1]) < 2**53:
        return list(np.append(book.min[0], book.max).astype(given.dtype))
    return [given.min(), *(given[rounded == greatest].max() for greatest in book.max)]


class JenksNaturalBreaks:
    """Classes numbers by their natural breaks. `fit` sets breaks_, inner_breaks_, labels_ and groups_."""

    def __init__(self, n_classes: int = 6) -> None:
        self.n_classes = _count(n_classes)

    def __repr__(self) -> str:
        return f"JenksNaturalBreaks(n_classes={self.n_classes})"

    def fit(self, x: Any) -> None:
        self.breaks_ = jenks_breaks(x, self.n_classes)
        self.inner_breaks_ = self.breaks_[1:-1]
        self.labels_ = self.predict(x)
        self.groups_ = self.group(x)

    def predict(self, x: Any) -> NDArray[np.intp]:
        """Return the class of a number, or of each of many. A value on a break is in the class below."""
        if isinstance(x, Iterable) and not hasattr(x, "__array__"):
            x = list(x)
        return np.asarray(np.searchsorted(self.inner_breaks_, x))

    def get_label_(self, val: float, idx: int = 0) -> int:
        """Return the class of a number, but at least idx."""
        return min(max(int(self.predict(val)), idx), len(self.inner_breaks_))

    def group(self, x: Any) -> list[NDArray[Any]]:
        """Return the values of each class, in their given order."""
        values = np.asarray(x)
        values = values[values == values]  # NaN is in no class
        labels = self.predict(values)
        return [values[labels == label] for label in range(self.n_classes)]

    def goodness_of_variance_fit(self, x: Any) -> float:
        """Return the share of the variance of x, the fitted values, that the classes explain."""
        within = sum(np.var(group, dtype=np.float64) * len(group) for group in self.groups_)
        values = np.asarray(x, np.float64)
        return np.float64(1 - within / (values.var() * values.size))
