"""What calibrating and loading a transformers model share."""

import importlib
from typing import Any


def require(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        hint = "install the package's extra, as in pip install './python[transformers]'"
        raise ModuleNotFoundError(f"this needs {error.name}: {hint}", name=error.name) from None


def class_of(config: Any) -> Any:
    """Return the class that saved a model, which has its head."""
    transformers = require("transformers")
    for name in config.architectures or []:
        if hasattr(transformers, name):
            return getattr(transformers, name)
    return transformers.MODEL_MAPPING[type(config)]
