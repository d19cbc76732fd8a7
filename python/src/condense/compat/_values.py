"""Input as the original libraries take it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import as_float64, is_torch


def column(x: Any, message: str) -> NDArray[np.float64]:
    """Return one dimension of float64. Like the originals, and unlike `fit`, it rounds large integers."""
    values = as_float64(x) if is_torch(x) else np.asarray(x, np.float64)
    if values.ndim != 1:
        raise ValueError(message)
    return values
