"""In place of the ckwrap package's ckmeans and ckmedians."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._codebook import Codebook
from .._fit import curve, fit
from ._values import column

__all__ = ["CkwrapResult", "ckmeans", "ckmedians"]

Floats = NDArray[np.float64]


@dataclass(eq=False)
class CkwrapResult:
    """The clusters at the chosen k. Sizes are sums of weights, and BIC has a score for each k that was tried."""

    k: int
    labels: NDArray[np.int32]
    centers: Floats
    sizes: Floats
    withinss: Floats
    totss: float
    BIC: Floats

    @property
    def betweenss(self) -> float:
        return float(self.totss - self.withinss.sum())


def ckmeans(x: Any, k: int | tuple[int, int] = (1, 9), weights: Any = None, method: str = "linear") -> CkwrapResult:
    """Return the optimal k-means clusters. From a range of k, BIC chooses. Every method gives the same."""
    return _cluster(x, k, weights, method, "mean")


def ckmedians(x: Any, k: int | tuple[int, int] = (1, 9), method: str = "linear") -> CkwrapResult:
    """Return the optimal k-medians clusters, whose withinss are sums of absolute errors."""
    return _cluster(x, k, None, method, "median")


def _cluster(x: Any, k: Any, weights: Any, method: str, objective: Literal["mean", "median"]) -> CkwrapResult:
    if method not in ("linear", "loglinear", "quadratic"):
        raise ValueError(f"method is {method!r}, and must be 'linear', 'loglinear' or 'quadratic'")
    values = column(x, "x must have one dimension")
    if weights is not None:
        weights = column(weights, "weights must have one dimension")
    least, greatest = (k, k) if np.ndim(k) == 0 else k
    if not 1 <= least <= greatest:
        raise ValueError(f"k is {k}, and must be at least 1, or a range that rises from there")
    largest = fit(values, greatest, weights=weights, objective=objective)
    if len(largest) < greatest:
        raise ValueError(f"k goes up to {greatest}, but there are only {len(largest)} unique values")

    if weights is None:
        scores = [score.bic for score in curve(values, (least, greatest), objective=objective)]
    else:
        books = [fit(values, size, weights=weights) for size in range(least, greatest)]
        scores = [_bic(values, weights, book) for book in [*books, largest]]
    chosen = least + int(np.argmax(scores))
    book = largest if chosen == greatest else fit(values, chosen, weights=weights, objective=objective)

    labels = book.encode(values).astype(np.int32)
    weights = np.ones_like(values) if weights is None else weights
    centers = book.levels.copy()
    errors = abs(values - centers[labels]) ** (2 if objective == "mean" else 1)
    sizes = np.bincount(labels, weights, chosen).astype(np.float64)
    withinss = np.bincount(labels, weights * errors, chosen).astype(np.float64)
    totss = np.sum(weights * (values - np.average(values, weights=weights)) ** 2)
    return CkwrapResult(chosen, labels, centers, sizes, withinss, totss, np.array(scores))


def _bic(values: Floats, weights: Floats, book: Codebook) -> float:
    """Return the original's weighted BIC. It corrects a variance by the count, and `curve` by the weight."""
    labels = book.encode(values)
    sizes = np.bincount(labels, weights)
    means = book.levels
    gaps = book.min[1:] - book.max[:-1]
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    with np.errstate(all="ignore"):
        variances = np.bincount(labels, weights * (values - means[labels]) ** 2) / sizes / (1 - 1 / book.counts)
        variances = np.where((book.min == book.max) | (variances == 0), (nearest / 6) ** 2, variances)
        variances = np.where(book.counts == 1, nearest**2, variances)
        density = np.zeros_like(values)
        for share, mean, variance in zip(sizes / sizes.sum(), means, variances, strict=True):
            density += share / np.sqrt(2 * np.pi * variance) * np.exp(-((values - mean) ** 2) / (2 * variance))
        likelihood = np.sum(weights * np.log(density), where=weights > 0)
    return float(2 * likelihood - (3 * len(book) - 1) * np.log(sizes.sum()))
