"""A model zoo for black-hole astrophysics. Nothing heavy is imported until it is used."""

from importlib import import_module
from pathlib import Path
from typing import Any

from kerrgan.errors import KerrganError

__version__ = "0.6.0"
__all__ = ["KerrganError", "load", "read_images"]

_LAZY = {"read_images": "kerrgan.sky.reading"}


def load(model: str | Path) -> Any:
    """Load a trained model from a run folder, a model folder or a name in the zoo."""
    from kerrgan.models import store
    from kerrgan.runtime import start_keras

    store.describe(model)  # a wrong path fails before the slow import
    start_keras()
    return store.load(model)


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    if name in ("datasets", "juttner"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
