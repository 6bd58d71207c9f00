"""Weights on disk: numbered arrays in an .npz, whose checksums show any damage. No pickle."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.storage import staged

type Groups = Mapping[str, Sequence[NDArray]]


def save_arrays(path: Path, groups: Groups) -> None:
    arrays = {f"{name}/{i}": a for name, group in groups.items() for i, a in enumerate(group)}
    with staged(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: Path) -> dict[str, list[NDArray]]:
    groups: dict[str, list[NDArray]] = {}
    try:
        with path.open("rb") as file, np.load(file) as archive:
            for key in archive.files:
                groups.setdefault(key.partition("/")[0], []).append(archive[key])
    except (OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise KerrganError(f"{path} is damaged: {error}") from None
    return groups
