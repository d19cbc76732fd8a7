"""In place of the kmeans1d package."""

from typing import Any, NamedTuple

from .._fit import fit
from ._values import column

__all__ = ["Clustered", "cluster"]


class Clustered(NamedTuple):
    clusters: list[int]
    centroids: list[float]


def cluster(array: Any, k: int) -> Clustered:
    """Return each value's cluster, and the clusters' means in ascending order.

    With fewer distinct values than k there is a centroid for each, where the original adds empty clusters at 0.
    """
    values = column(array, "array must have one dimension")
    book = fit(values, min(k, max(len(values), 1)))
    return Clustered(book.encode(values).tolist(), book.levels.tolist())
