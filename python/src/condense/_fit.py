"""The fits."""

from __future__ import annotations

import functools
import math
import operator
import sys
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, TypedDict

import numpy as np

from ._arrays import Sample
from ._codebook import Codebook
from ._memory import Bytes
from ._worker import call, call_with, request

if TYPE_CHECKING:
    from typing_extensions import Unpack

KRange = range | tuple[int, int] | list[int]

_DEFAULT_K = 16
_DEFAULT_SEARCH = 256


class Options(TypedDict, total=False):
    zero: bool
    symmetric: bool
    skip_non_finite: bool
    objective: Literal["mean", "median", "stochastic"]
    method: Literal["pruned", "quadratic", "bisection"]
    threads: int | None
    memory_limit: int | None


_OPTION_TYPES: dict[str, Any] = {
    "zero": bool,
    "symmetric": bool,
    "skip_non_finite": bool,
    "objective": str,
    "method": str,
    "threads": operator.index,
    "memory_limit": operator.index,
}


class Score(NamedTuple):
    """Describes the optimal codebook of k levels. A greater BIC is better."""

    k: int
    cost: float
    explained: float
    bic: float


# A loop of small fits repeats its arguments, and their JSON would take longer than the fit.
@functools.lru_cache(maxsize=64, typed=True)
def _request(name: str, types: tuple[str, str], fields: tuple[tuple[str, Any], ...], /, **options: Any) -> bytes:
    settings = {}
    for option, value in options.items():
        if option not in _OPTION_TYPES:
            raise TypeError(f"{name}() got an unexpected keyword argument {option!r}")
        if value is not None:
            settings[option] = _OPTION_TYPES[option](value)
    return request(call=name, type=types[0], weights_type=types[1], settings=settings, **dict(fields))


def _whole(number: Any, name: str) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise ValueError(f"{name} is {number!r:.60}, and must be a whole number") from None


def _k_fields(k: SupportsIndex | KRange) -> tuple[tuple[str, Any], ...]:
    if isinstance(k, range):
        if k.step != 1 or not k:
            raise ValueError(f"k is {k}, and must rise in steps of 1")
        return ("k", k[-1]), ("min_k", k[0])
    if isinstance(k, (tuple, list)):
        if len(k) != 2:
            raise ValueError(f"k is {k!r:.60}, and must be a number, a range, or its least and greatest")
        return ("k", _whole(k[1], "k")), ("min_k", _whole(k[0], "k"))
    return (("k", _whole(k, "k")),)


def _target(name: str, value: float) -> tuple[str, float]:
    if math.isnan(value):
        raise ValueError(f"{name} is NaN")
    return name, max(-sys.float_info.max, min(float(value), sys.float_info.max))  # JSON has no infinity


def _codebook(arrays: list[Bytes], result: Any) -> Codebook:
    return Codebook(arrays[0].tobytes())


def fit(
    x: Any,
    k: SupportsIndex | KRange | None = None,
    *,
    weights: Any = None,
    max_error: float | None = None,
    explain: float | None = None,
    **options: Unpack[Options],
) -> Codebook:
    """Return the k levels that represent x with least squared error.

    Args:
        x: real numbers of any shape: a list, a numpy array, a pandas Series or a torch tensor on the CPU.
        k: the number of levels, by default 16. From `(least, greatest)` or a `range`, BIC chooses.
        weights: multiply each value's error. They have the shape of x.
        max_error: take the least k, up to the given one or 256, whose cost is at most this.
        explain: take the least such k that explains this share of the variance.
        zero: make one level exactly 0.
        symmetric: make the levels ± pairs, and 0 if k is odd.
        skip_non_finite: leave out NaN, infinite and missing values, which are otherwise errors.
        objective: "mean", "median" for absolute error, or "stochastic" for unbiased random rounding.
        method: "pruned" or, for comparison, "quadratic" or the inexact "bisection".
        threads: the most to use, by default all. The result does not depend on it.
        memory_limit: refuse a fit that needs more bytes, beyond its input.

    Raises:
        ValueError: for bad input. An index in it counts in row-major order.
    """
    if max_error is not None and explain is not None:
        raise ValueError("max_error and explain are two targets, of which only one can be set")
    if max_error is not None:
        fields = (*_k_fields(_DEFAULT_SEARCH if k is None else k), _target("max_error", max_error))
    elif explain is not None:
        fields = (*_k_fields(_DEFAULT_SEARCH if k is None else k), _target("explain", explain))
    else:
        fields = _k_fields(_DEFAULT_K if k is None else k)
    sample = Sample(x, weights)
    return call_with(_codebook, (_request("fit", sample.types, fields, **options), *sample.parts))


def curve(x: Any, k: KRange, *, weights: Any = None, **options: Unpack[Options]) -> list[Score]:
    """Score each k of a range that the options allow. It stops early at a k that leaves no error."""
    sample = Sample(x, weights)
    (scores,) = call(_request("curve", sample.types, _k_fields(k), **options), *sample.parts)
    return [Score(int(row[0]), *row[1:]) for row in scores.view(np.float64).reshape(-1, 4).tolist()]


def fit_rows(
    x: Any, k: SupportsIndex = _DEFAULT_K, *, group: int = 1, weights: Any = None, **options: Unpack[Options]
) -> list[Codebook]:
    """Return what `fit` would for each row of a matrix, or for each group of so many rows, in one call.

    A row is an index of the first dimension. The last group may be smaller.
    """
    return _fit_matrix("fit_rows", Sample(x, weights), k, group, options)


def fit_columns(
    x: Any, k: SupportsIndex = _DEFAULT_K, *, group: int = 1, weights: Any = None, **options: Unpack[Options]
) -> list[Codebook]:
    """Do for columns what `fit_rows` does for rows."""
    return _fit_matrix("fit_columns", Sample(x, weights), k, group, options)


def _fit_matrix(name: str, sample: Sample, k: SupportsIndex, group: int, options: Options) -> list[Codebook]:
    if len(sample.shape) < 2:
        raise ValueError(f"{name} takes a matrix, but x has shape {sample.shape}")
    fields = ("k", _whole(k, "k")), ("group", _whole(group, "group")), ("columns", math.prod(sample.shape[1:]))
    return call_with(_codebooks, (_request(name, sample.types, fields, **options), *sample.parts))


def _codebooks(arrays: list[Bytes], result: Any) -> list[Codebook]:
    ends = arrays[0].view(np.int64).tolist()
    records = arrays[1].data
    return [Codebook(records[start:end].tobytes()) for start, end in zip([0, *ends], ends, strict=False)]
