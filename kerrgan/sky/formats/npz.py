"""NumPy's .npz archives."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from kerrgan.sky.formats import UnknownFormatError, npy, stack
from kerrgan.sky.formats.plane import Plane
from kerrgan.sky.product import Batch, Product


def read(path: Path, array: str | None) -> Iterator[Plane]:
    with zipfile.ZipFile(path) as archive:
        shapes = {}
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as file:
                    shapes[member.removesuffix(".npy")] = npy.read_header(file)[0]
        if not shapes:
            raise UnknownFormatError("it is a zip archive with no NumPy arrays in it")

        def load(name: str) -> NDArray:
            with archive.open(f"{name}.npy") as file:
                return npy_format.read_array(file, allow_pickle=False)

        name = stack.choose_array(shapes, array)
        with archive.open(f"{name}.npy") as file:
            yield from npy.read_stream(file, name, stack.read_labels(shapes, load))


def write(path: Path, product: Product, batches: Iterable[Batch]) -> None:
    columns: dict[str, list[NDArray]] = {}
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(f"{stack.IMAGES}.npy", "w", force_zip64=True) as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": product.shape}
            npy_format.write_array_header_1_0(file, header)
            for batch in batches:
                file.write(batch.images.astype("<f4").tobytes())
                for name, values in batch.labels.items():
                    columns.setdefault(name, []).append(values)
        arrays = {name: np.concatenate(parts) for name, parts in columns.items()}
        for name, values in {stack.FORMAT_KEY: stack.FORMAT, **product.facts, **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy_format.write_array(file, np.asarray(values), allow_pickle=False)
