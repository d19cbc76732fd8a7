"""Packs model weights, and restores them."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._arrays import BEYOND_NUMPY, STORED_AS, stored, to_torch, widened
from ._memory import Bytes, Part
from ._program import StrPath, path_for
from ._worker import call, call_for_result, call_with, request

Source = StrPath | Mapping[str, Any]


def _describe(source: Source, parts: list[Part]) -> dict[str, Any]:
    """Add a path or tensors to the parts, and return what the request says of them."""
    if not isinstance(source, Mapping):
        parts.append(path_for(source))
        return {}
    tensors = []
    for name, given in source.items():
        if not isinstance(name, str):
            raise ValueError(f"a tensor's name must be a string, not {name!r:.60}")
        array, spelling = stored(given, f"tensor {name!r:.200}")
        tensors.append((name, array, spelling))
    # The widest come first, so that each is aligned in the restored file.
    tensors.sort(key=lambda tensor: -tensor[1].itemsize)
    parts += [(array, STORED_AS[spelling].newbyteorder("<")) for _, array, spelling in tensors]
    return {"tensors": [{"name": name, "type": spelling, "shape": array.shape} for name, array, spelling in tensors]}


def pack(
    model: Source,
    output: StrPath,
    *,
    bits: int | None = None,
    budget: float | None = None,
    block: int | None = None,
    one_table: bool = False,
    row_tables: int | None = None,
    zero: bool = False,
    keep: str | Iterable[str] = (),
    importance: Source | None = None,
    calibration: StrPath | None = None,
    threads: int | None = None,
    metadata: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Shrink a model into a packed .safetensors file, by default at 4.5 bits a weight.

    If the output is a folder or ends in /, a model's config and tokenizer files go there too. A Path drops its last /.

    The model is a path, as `condense pack` takes, or a dict of numpy arrays or torch tensors, such as a
    `state_dict()`. The options are that command's flags, and the result is the report that its --json prints.
    `metadata` goes with a dict, and comes back in the restored file.
    """
    numbers = {"bits": bits, "budget": budget, "block": block, "row_tables": row_tables}
    for name, value in numbers.items():
        if value == 0:  # which the library would take for its default
            raise ValueError(f"{name} must be above 0")
    settings = numbers | {
        "one_table": bool(one_table),
        "zero": bool(zero),
        "keep": [keep] if isinstance(keep, str) else list(keep),
        "threads": threads,
    }
    parts: list[Part] = []
    source = _describe(model, parts)
    if metadata is not None:
        if not isinstance(model, Mapping):
            raise ValueError("metadata goes with a dict of arrays: a file has its own")
        source["metadata"] = dict(metadata)
    weights = None if importance is None else _describe(importance, parts)
    if calibration is not None:
        parts.append(path_for(calibration))
    start = request(call="pack", pack=settings, source=source, importance=weights, calibrated=calibration is not None)
    report: dict[str, Any] = call_for_result(start, *parts, path_for(output))[1]
    return report


def unpack(packed: StrPath, output: StrPath) -> None:
    """Restore a packed file to its original format, or to the one that the output's extension names."""
    call(request(call="unpack"), path_for(packed), path_for(output))


def load_packed(packed: StrPath, framework: Literal["numpy", "torch"] = "numpy") -> dict[str, Any]:
    """Return what `unpack` would write, as a dict of arrays or tensors. In numpy, bfloat16 becomes float32."""
    if framework not in ("numpy", "torch"):
        raise ValueError(f'the framework is {framework!r:.60}, and must be "numpy" or "torch"')

    def copy_out(arrays: list[Bytes], listed: Any) -> list[tuple[Any, Bytes]]:
        return [(tensor, arrays[0][tensor["offset"] :][: tensor["size"]].copy()) for tensor in listed]

    tensors: dict[str, Any] = {}
    for tensor, data in call_with(copy_out, (request(call="load_packed"), path_for(packed))):
        name, spelling = tensor["name"], tensor["type"]
        if spelling not in STORED_AS:
            raise ValueError(f"tensor {name!r:.200} is of type {spelling}, which only unpack restores")
        dtype = STORED_AS[spelling]
        array = data.view(dtype.newbyteorder("<")).astype(dtype, copy=False).reshape(tensor["shape"])
        if framework == "torch":
            tensors[name] = to_torch(array, spelling)
        elif spelling == "BF16":
            tensors[name] = widened(array)
        elif spelling in BEYOND_NUMPY:
            raise ValueError(f'tensor {name!r:.200} is of type {spelling}, which numpy lacks: give framework="torch"')
        else:
            tensors[name] = array
    return tensors
