"""Turns lists, numpy, pandas and torch into arrays that the worker takes, without changing a value."""

import decimal
import numbers
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Types are spelt as in .safetensors files. Those that numpy lacks cross as their bits.
STORED_AS: dict[str, np.dtype[Any]] = {
    spelling: np.dtype(code)
    for spelling, code in {
        "F64": "f8", "F32": "f4", "F16": "f2", "C64": "c8", "BOOL": "?",
        "I64": "i8", "I32": "i4", "I16": "i2", "I8": "i1", "U64": "u8", "U32": "u4", "U16": "u2", "U8": "u1",
        "BF16": "u2", "F8_E4M3": "u1", "F8_E5M2": "u1", "F8_E8M0": "u1", "F8_E4M3FNUZ": "u1", "F8_E5M2FNUZ": "u1",
    }.items()
}  # fmt: skip

# These names are those of both torch and ml_dtypes.
BEYOND_NUMPY = {
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E8M0": "float8_e8m0fnu",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
}
_SPELLINGS = {STORED_AS[spelling].name: spelling for spelling in STORED_AS if spelling not in BEYOND_NUMPY}
_SPELLINGS |= {name: spelling for spelling, name in BEYOND_NUMPY.items()}
_FLOATS = {STORED_AS[spelling]: spelling for spelling in ("F64", "F32", "F16")}

# float64 holds every integer up to this.
_EXACT = 2**53


def is_torch(x: object) -> bool:
    """A caller who has a tensor has imported torch, so this never does."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(x, (torch.Tensor, torch.dtype))


def spelling_of(dtype: Any) -> str | None:
    name = str(dtype).removeprefix("torch.") if is_torch(dtype) else np.dtype(dtype).name
    return _SPELLINGS.get(name)


def stored(x: Any, what: str) -> tuple[Array, str]:
    """Return an array in its own type, or its bits, and the type's spelling."""
    if not is_torch(x):
        x = np.asarray(x)
    spelling = spelling_of(x.dtype)
    if spelling is None:
        raise ValueError(f"{what}: the type {x.dtype} cannot be stored")
    if is_torch(x):
        x = _dense(x, what)
        if spelling in BEYOND_NUMPY:
            torch = sys.modules["torch"]
            x = x.view(torch.int16 if spelling == "BF16" else torch.uint8)
        x = x.numpy()
    return (x.view(STORED_AS[spelling]) if spelling in BEYOND_NUMPY else x), spelling


def _dense(tensor: Any, what: str) -> Any:
    if tensor.device.type != "cpu":
        raise ValueError(f"{what}: the tensor is on {tensor.device}; move it with .cpu()")
    tensor = tensor.detach().resolve_conj().resolve_neg()
    return tensor.dequantize() if tensor.is_quantized else tensor.to_dense()


def to_torch(array: Array, spelling: str) -> Any:
    import torch

    if spelling not in BEYOND_NUMPY:
        return torch.from_numpy(array)
    bits = array.view(np.int16) if spelling == "BF16" else array
    return torch.from_numpy(bits).view(getattr(torch, BEYOND_NUMPY[spelling]))


def widened(bits: Array) -> NDArray[np.float32]:
    """Return the values of bfloat16 bits."""
    wide = bits.astype(np.uint32)
    wide <<= 16
    return wide.view(np.float32)


def floats(x: Any, what: str = "x") -> tuple[Array, str]:
    """Return an array, and the type of float that holds its values. A missing one is NaN."""
    if type(x) is np.ndarray and x.dtype in _FLOATS:
        return x, _FLOATS[x.dtype]
    if is_torch(x):
        x = _dense(x, what)
        if x.is_floating_point() and x.element_size() == 1:
            x = x.float()
        x, spelling = stored(x, what)
        if spelling == "BF16":
            return x, spelling
    if isinstance(x, np.ma.MaskedArray):
        shown = np.zeros(x.shape, x.dtype)
        np.copyto(shown, x.data, where=~np.ma.getmaskarray(x))
        return np.where(np.ma.getmaskarray(x), np.nan, as_float64(shown, what)), "F64"
    array = np.asarray(x)
    if array.dtype.name == "bfloat16":
        return stored(array, what)
    given_as_floats = getattr(getattr(x, "dtype", None), "kind", None) == "f"
    if array.dtype == np.float64 and not given_as_floats and np.any(abs(array) >= _EXACT):
        array = np.asarray(x, dtype=object)  # numpy may have rounded integers that stood among floats
    if array.dtype.kind == "f" and array.dtype.newbyteorder("=") in _FLOATS:
        return array, _FLOATS[array.dtype.newbyteorder("=")]
    return _held_by_float64(array, what), "F64"


def as_float64(x: Any, what: str = "x") -> NDArray[np.float64]:
    array, spelling = floats(x, what)
    return np.asarray(widened(array) if spelling == "BF16" else array, np.float64)


def _held_by_float64(array: Array, what: str) -> Array:
    """Return an array that converts to float64 exactly, or else raise."""
    kind = array.dtype.kind
    if kind == "O":
        values = (_number(value, index, what) for index, value in enumerate(array.flat))
        return np.fromiter(values, np.float64, array.size).reshape(array.shape)
    if kind not in "iuf" and not np.can_cast(array.dtype, np.float64):
        raise ValueError(f"{what}: must be real numbers, not {array.dtype}")
    if array.dtype.itemsize < 8 or array.size == 0:
        return array
    if kind in "iu" and int(array.min()) >= -_EXACT and int(array.max()) <= _EXACT:
        return array
    with np.errstate(all="ignore"):
        rounded = array.astype(np.float64)
        changed = (rounded.astype(array.dtype) != array) & ~np.isnan(rounded)
    if kind in "iu":
        changed |= rounded == float(np.iinfo(array.dtype).max)  # this is past the type, so the cast back is undefined
    if changed.any():
        index = int(changed.argmax())
        raise _rounding(array.flat[index], index, what)
    return rounded


def _rounding(value: object, index: int, what: str) -> ValueError:
    return ValueError(f"{what}: index {index}: float64 would round {value!s:.60}; convert it first if that is meant")


def _number(value: Any, index: int, what: str) -> float:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and value is pandas.NA):
        return np.nan
    if not isinstance(value, (numbers.Real, decimal.Decimal, np.bool_)):
        raise ValueError(f"{what}: index {index}: {value!r:.60} is not a real number")
    try:
        converted = float(value)
    except OverflowError:
        raise ValueError(f"{what}: index {index}: the number is too large for float64") from None
    if isinstance(value, numbers.Integral) and int(value) != converted:
        raise _rounding(value, index, what)
    return converted


class Sample:
    """Values and their weights, as the parts of a call."""

    __slots__ = ("parts", "shape", "types")

    def __init__(self, x: Any, weights: Any = None) -> None:
        values, spelling = floats(x)
        self.shape: tuple[int, ...] = values.shape
        self.parts = [(values, STORED_AS[spelling])]
        self.types = (spelling, "")
        if weights is None:
            return
        array, weights_spelling = floats(weights, "weights")
        if array.shape != self.shape:
            raise ValueError(f"the weights have shape {array.shape}, and the values {self.shape}")
        if weights_spelling == "BF16":
            array = widened(array)
        if weights_spelling != "F64":
            weights_spelling = "F32"
        self.parts.append((array, STORED_AS[weights_spelling]))
        self.types = (spelling, weights_spelling)
