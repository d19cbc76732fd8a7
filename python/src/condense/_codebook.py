"""The result of a fit."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import STORED_AS, Sample, is_torch, spelling_of, to_torch
from ._memory import Bytes, Part
from ._program import StrPath, path_for
from ._worker import call, request

# The 8-byte words that start a record. The worker's codebook.go has the layout.
_LEVELS, _COUNTS, _BREAKS, _SKIPPED, _OBJECTIVE, _SSE, _COST, _HEADER = range(8)
_OBJECTIVES = ("mean", "median", "stochastic")


class Codebook:
    """Levels in ascending order, and what they say of the fitted values. A value's code is the index of its level.

    Get one from `fit`, `from_json` or `load`. It never changes, and its arrays are read-only.
    """

    __slots__ = ("_record", "_text")

    def __init__(self, record: bytes, text: bytes = b"") -> None:
        self._record = record
        self._text = text  # the JSON that it was read from, which may have more keys

    def _word(self, index: int) -> int:
        return int(np.frombuffer(self._record, np.int64)[index])

    def _floats(self, start: int, length: int) -> NDArray[np.float64]:
        return np.frombuffer(self._record, np.float64)[start : start + length]

    def _per_cluster(self, array: int) -> NDArray[np.float64]:
        counts = self._word(_COUNTS)
        return self._floats(_HEADER + 2 * len(self) - 1 + array * counts, counts)

    def __len__(self) -> int:
        """The number of levels, which is below k if the values had fewer distinct ones."""
        return self._word(_LEVELS)

    @property
    def levels(self) -> NDArray[np.float64]:
        """Each is its cluster's weighted mean, unless a constraint or another objective puts it elsewhere."""
        return self._floats(_HEADER, len(self))

    @property
    def thresholds(self) -> NDArray[np.float64]:
        """thresholds[i] is the greatest value whose code is i or less."""
        return self._floats(_HEADER + len(self), len(self) - 1)

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of fitted values with each code, those of weight 0 too."""
        return self._per_cluster(0).view(np.int64)

    @property
    def min(self) -> NDArray[np.float64]:
        """The least fitted value with each code, or the level if there is none."""
        return self._per_cluster(1)

    @property
    def max(self) -> NDArray[np.float64]:
        """The greatest fitted value with each code, or the level if there is none."""
        return self._per_cluster(2)

    @property
    def breaks(self) -> NDArray[np.float64] | None:
        """The round bounds that the command saved for a table, if any. They then take the thresholds' place."""
        length = self._word(_BREAKS)
        return None if length < 0 else self._floats(len(self._record) // 8 - length, length)

    @property
    def sse(self) -> float:
        """The sum of weight × (value − level)²."""
        return float(self._floats(_SSE, 1)[0])

    @property
    def objective(self) -> str:
        """What the levels minimise: "mean", "median" or "stochastic"."""
        return _OBJECTIVES[self._word(_OBJECTIVE)]

    @property
    def cost(self) -> float:
        """What is left of the objective. For "mean" it is the SSE."""
        return float(self._floats(_COST, 1)[0])

    @property
    def skipped(self) -> int:
        """The number of values that skip_non_finite left out."""
        return self._word(_SKIPPED)

    def _codes_type(self) -> str:
        return "U8" if len(self) <= 256 else "U16"

    def encode(self, x: Any, *, seed: int | None = None) -> NDArray[np.uint8 | np.uint16]:
        """Return the code of each value's nearest level, in the shape of x. NaN gets code 0.

        With a seed, a value goes at random to the level below or above it, so that its expected level is itself.
        """
        if seed is not None and not 0 <= operator.index(seed) < 2**64:
            raise ValueError(f"the seed is {seed}, and must be from 0 to 2**64 - 1")
        sample = Sample(x)
        codes_type = self._codes_type()
        start = request(call="encode", type=sample.types[0], codes_type=codes_type, seed=seed)
        (codes,) = call(start, *sample.parts, self._record)
        return codes.view(STORED_AS[codes_type]).reshape(sample.shape)

    def decode(self, codes: Any, dtype: Any = np.float64) -> Any:
        """Return the level of each code, rounded to a type of float. A torch type gives a tensor."""
        spelling = spelling_of(dtype)
        if spelling not in ("F64", "F32", "F16", "BF16"):
            raise ValueError(f"levels can be float64, float32, float16 or bfloat16, not {dtype}")
        array = np.asarray(codes)
        codes_type = self._codes_type()
        if array.dtype != STORED_AS[codes_type] and array.size:
            self._check_codes(array)
        start = request(call="decode", type=spelling, codes_type=codes_type)
        (levels,) = call(start, (array, STORED_AS[codes_type]), self._record)
        decoded = levels.view(STORED_AS[spelling]).reshape(array.shape)
        return to_torch(decoded, spelling) if is_torch(dtype) else decoded.view(np.dtype(dtype).newbyteorder("="))

    def _check_codes(self, codes: NDArray[Any]) -> None:
        """Refuse what would wrap around in a narrower type."""
        if codes.dtype.kind not in "iub":
            raise ValueError(f"codes must be integers, not {codes.dtype}")
        if int(codes.min()) < 0 or int(codes.max()) >= len(self):
            wide = codes.astype(np.int64)
            index = int(((wide < 0) | (wide >= len(self))).argmax())
            raise ValueError(f"index {index}: code {codes.flat[index]} is past the codebook's {len(self)} levels")

    def _measure(self, name: str, x: Any, weights: Any, skip_non_finite: bool) -> Bytes:
        sample = Sample(x, weights)
        settings = {"skip_non_finite": bool(skip_non_finite)}
        start = request(call=name, type=sample.types[0], weights_type=sample.types[1], settings=settings)
        return call(start, *sample.parts, self._record)[0]

    def describe(self, x: Any, *, weights: Any = None, skip_non_finite: bool = False) -> Codebook:
        """Return these levels with the counts, bounds and errors that other values have under them."""
        return Codebook(self._measure("describe", x, weights, skip_non_finite).tobytes())

    def explained(self, x: Any, *, weights: Any = None, skip_non_finite: bool = False) -> float:
        """Return the share of the variance of x that the levels explain."""
        return float(self._measure("explained", x, weights, skip_non_finite).view(np.float64)[0])

    def round_breaks(self) -> NDArray[np.float64]:
        """Return for each threshold the roundest number that gives the fitted values the same codes."""
        return call(request(call="round_breaks"), self._record)[0].view(np.float64)

    def to_json(self) -> str:
        """Return the JSON that `condense fit --codebook` reads."""
        return call(request(call="to_json"), self._record, self._text)[0].tobytes().decode()

    def save(self, path: StrPath) -> None:
        """Write that JSON to a file, whole or not at all."""
        call(request(call="save_json"), self._record, self._text, path_for(path))

    @classmethod
    def from_json(cls, text: str | bytes) -> Codebook:
        """Read and check what `to_json` or `condense fit --json` wrote."""
        return cls._read("from_json", text.encode() if isinstance(text, str) else bytes(memoryview(text)))

    @classmethod
    def load(cls, path: StrPath) -> Codebook:
        """Read such a file."""
        return cls._read("load_json", path_for(path))

    @classmethod
    def _read(cls, name: str, part: Part) -> Codebook:
        record, text = call(request(call=name), part)
        return cls(record.tobytes(), text.tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        # The JSON has a version, and opens in every later release. The record does not.
        return type(self).from_json, (self.to_json(),)

    def __copy__(self) -> Codebook:
        return self

    def __deepcopy__(self, memo: object) -> Codebook:
        return self

    def __eq__(self, other: object) -> bool:
        return self._record == other._record if isinstance(other, Codebook) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._record)

    def __repr__(self) -> str:
        levels = np.array2string(self.levels, separator=", ", threshold=16, max_line_width=1000)
        return f"Codebook(levels={levels}, sse={self.sse:g})"
