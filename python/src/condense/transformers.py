"""Runs a packed Hugging Face model.

Packing saves disk and download. The weights are restored as they load, so the model takes as much memory and
time as the original.
"""

import os
from pathlib import Path
from typing import Any

from ._hub import class_of, require
from ._pack import load_packed
from ._program import StrPath

__all__ = ["load"]


def load(folder: StrPath, model_class: Any = None, **options: Any) -> Any:
    """Return the model in a folder that `pack` wrote. Its tokenizer loads from there as usual.

    Args:
        folder: the packed folder.
        model_class: by default the one that the config names. An Auto class will do.
        options: for `from_pretrained`, such as `dtype`.
    """
    transformers = require("transformers")
    require("torch")
    path = Path(os.fsdecode(folder))
    if not (path / "config.json").is_file():
        raise FileNotFoundError(f"{path} has no config.json: pack a model's folder, to an output that ends in /")
    config, options = transformers.AutoConfig.from_pretrained(path, return_unused_kwargs=True, **options)
    if hasattr(model_class, "_model_mapping"):  # an Auto class wants a path, so look up its choice
        model_class = model_class._model_mapping[type(config)]
    state = load_packed(path, "torch")
    options.setdefault("dtype", config.dtype or "auto")
    options.pop("name_or_path", None)
    model = (model_class or class_of(config)).from_pretrained(None, config=config, state_dict=state, **options)
    model.name_or_path = model.config.name_or_path = str(path)
    if model.can_generate() and (path / "generation_config.json").is_file():
        model.generation_config = transformers.GenerationConfig.from_pretrained(path)
    return model
