"""Writes the calibration file that `pack` reads. docs/calibration.md has its format."""

import json
import os
import secrets
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ._hub import class_of, require
from ._program import StrPath

T = TypeVar("T")

DEFAULT_TOKENS = 16384
_LONGEST_CONTEXT = 512
_PROBES = 64


def calibrate(
    model: Any,
    samples: Any,
    output: StrPath,
    *,
    tokenizer: Any = None,
    tokens: int = DEFAULT_TOKENS,
    context: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Run a model on samples, and save what `pack(calibration=...)` needs to keep its answers. It needs torch.

    Args:
        model: a torch module, which is left as it was; or the folder or hub name of a transformers model.
        samples: a text or a list of texts; or batches to call the model with, each a tensor, tuple or dict.
        output: the file to write, whole or not at all.
        tokenizer: for texts; by default the model's own.
        tokens: about how many to take from the texts, in evenly spaced windows.
        context: the tokens in a window; by default the model's most, up to 512.
        progress: is told how many batches are done, and of how many.
    """
    if tokens < 1 or (context is not None and context < 1):
        raise ValueError("tokens and context must be at least 1")
    target = Path(os.fsdecode(output)).resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise FileNotFoundError(f"{os.fsdecode(output)}: no file can be written there")
    torch = require("torch")
    from . import _moments

    if not isinstance(model, torch.nn.Module):
        name = os.fsdecode(model)
        if any(target == file.resolve() and not _is_calibration(file) for file in Path(name).glob("*")):
            raise ValueError(f"the output {os.fsdecode(output)} is a file of the model")
        config = require("transformers").AutoConfig.from_pretrained(name)
        model = class_of(config).from_pretrained(name, dtype=torch.float32)
        model.to("cuda" if torch.cuda.is_available() else "cpu")
    batches = [samples] if isinstance(samples, str) or torch.is_tensor(samples) else list(samples)
    if batches and all(isinstance(batch, str) for batch in batches):
        batches = _windows(model, batches, tokenizer, tokens, context)
    _save(_moments.measure(model, batches, progress), target)


def _is_calibration(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"condense.calibration"' in file.read(1 << 24)


def _evenly(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[i * len(items) // count] for i in range(count)]


def _windows(model: Any, texts: Iterable[str], tokenizer: Any, tokens: int, context: int | None) -> list[Any]:
    """Return a batch for each window. None is padded, as padding would count as input."""
    torch = require("torch")
    config = getattr(model, "config", None)
    if tokenizer is None and not getattr(config, "name_or_path", ""):
        raise ValueError("texts need a tokenizer, and the model names none")
    if tokenizer is None:
        tokenizer = require("transformers").AutoTokenizer.from_pretrained(model.config.name_or_path)
    most = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", None) or 1 << 30)
    if context is not None and context > most:
        raise ValueError(f"context is {context}, and the model takes at most {most}")
    length = context or min(most, _LONGEST_CONTEXT)

    # Only as much of a long text is tokenized as may be needed.
    size = 64 * length
    pieces = [
        text[at : at + size] for text in texts for at in range(0, len(text), size) if text[at : at + size].strip()
    ]
    if not pieces:
        raise ValueError("the text is empty")
    pieces = _evenly(pieces, max(1, 64 * tokens * len(pieces) // sum(map(len, pieces))))
    windows = tokenizer(pieces, truncation=True, max_length=length, return_overflowing_tokens=True)["input_ids"]
    windows = _evenly(windows, -(-tokens * len(windows) // max(sum(map(len, windows)), 1)))

    device = next(model.parameters()).device
    names = ["input_ids", "decoder_input_ids"] if getattr(config, "is_encoder_decoder", False) else ["input_ids"]
    return [dict.fromkeys(names, torch.tensor([window], device=device)) for window in windows if window]


def _save(layers: dict[str, Any], target: Path) -> None:
    torch = require("torch")
    tensors, listed = {}, []
    for name, layer in layers.items():
        if not (layer.moments.isfinite().all() and layer.sensitivity.isfinite().all()):
            raise ValueError(f"{name}: its inputs or gradients are not finite; run the model in float32")
        weights = layer.weight.detach().reshape(-1)
        probes = weights[torch.arange(_PROBES) * len(weights) // _PROBES].float()
        for part, tensor in ("moments", layer.moments), ("sensitivity", layer.sensitivity), ("probes", probes):
            tensors[f"{name}:{part}"] = tensor.cpu().contiguous()
        listed.append({"name": name, "transposed": layer.transposed, "samples": layer.samples})
    starved = [name for name, layer in layers.items() if 0 < layer.samples < len(layer.moments)]
    if starved:
        warnings.warn(f"{starved[0]} saw fewer samples than it has inputs: give more", stacklevel=3)

    metadata = {"condense.calibration": "1", "condense.layers": json.dumps(listed)}
    unfinished = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        unfinished.touch(exist_ok=False)
        mode = (target if target.exists() else unfinished).stat().st_mode
        require("safetensors.torch").save_file(tensors, unfinished, metadata)
        unfinished.chmod(mode)  # that makes a file which only its owner can read
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
