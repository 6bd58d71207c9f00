"""One module for each file format. A file is recognised by its content, not by its suffix."""

import gzip
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from kerrgan.errors import KerrganError
from kerrgan.sky.formats.plane import Plane

_SIGNATURES = {
    b"SIMPLE  =": "fits",
    b"\x89HDF": "hdf5",
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "npz",
    b"# SRC": "ehtim_text",
    b"\xef\xbb\xbf# SRC": "ehtim_text",
}


class UnknownFormatError(KerrganError):
    """A file in none of the formats that we read."""


def read_planes(path: Path, array: str | None = None) -> Iterator[Plane]:
    """Each image in a file, as stored. `array` chooses among a file's arrays."""
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"\x1f\x8b"):
        with gzip.open(path) as unzipped:
            start = b"SIMPLE  =" if unzipped.read(9) == b"SIMPLE  =" else start
    for signature, module in _SIGNATURES.items():
        if start.startswith(signature):
            # Imported on demand, since astropy alone takes half a second.
            planes: Iterator[Plane] = import_module(f"{__name__}.{module}").read(path, array)
            return planes
    if start.startswith(b"\x80"):
        raise KerrganError("it is a pickle, which could run code; save its arrays with numpy.save")
    if not start:
        raise UnknownFormatError("it is empty")
    raise UnknownFormatError("it is not FITS, HDF5, .npy, .npz or eht-imaging text")
