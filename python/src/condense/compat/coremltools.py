"""Optimal palettes for coremltools. This module does not import it.

>>> config = OpPalettizerConfig(mode="custom", lut_function=lut_function)
>>> config = OpPalettizerConfig(mode="custom", lut_function=functools.partial(lut_function, nbits=6, zero=True))
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._fit import Options, fit

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["lut_function"]


def lut_function(
    weight: NDArray[Any], nbits: int = 4, **options: Unpack[Options]
) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Return a table of 2**nbits levels in the type of the weights, and each weight's index in it, flattened."""
    if nbits not in (1, 2, 3, 4, 6, 8):
        raise ValueError(f"nbits is {nbits!r}, and Core ML takes 1, 2, 3, 4, 6 or 8")
    book = fit(weight, 1 << nbits, **options)
    table = np.zeros(1 << nbits, weight.dtype)  # it must be full, even for few distinct weights
    table[: len(book)] = book.levels
    return table, book.encode(weight).reshape(-1).astype(np.uint8, copy=False)
