"""A classifier for mapclassify, and so for geopandas' maps."""

from typing import Any

import mapclassify
import numpy as np

from .._fit import fit

__all__ = ["FisherJenks"]


class FisherJenks(mapclassify.classifiers.MapClassifier):  # type: ignore[misc]
    """The classes of mapclassify.FisherJenks, in a time that grows with n and not with its square.

    >>> classes = FisherJenks(frame["rate"], k=5)
    >>> frame.plot("rate", **classes.scheme)
    """

    def __init__(self, y: Any, k: int = 5) -> None:
        self.k = k
        super().__init__(y)
        self.name = "FisherJenks"

    def _set_bins(self) -> None:
        book = fit(np.asarray(self.y, np.float64), self.k)
        if len(book) < self.k:
            raise ValueError(f"k is {self.k}, but there are only {len(book)} unique values")
        self.bins = book.max.copy()

    @property
    def scheme(self) -> dict[str, Any]:
        """The arguments with which geopandas' plot and explore draw these classes."""
        return {"scheme": "UserDefined", "classification_kwds": {"bins": self.bins}}

    def plot(self, *args: Any, **kwargs: Any) -> Any:
        """Draw a map of these classes. The base class would have geopandas find them again, by their name."""
        return mapclassify.UserDefined(self.y, self.bins).plot(*args, **kwargs)
