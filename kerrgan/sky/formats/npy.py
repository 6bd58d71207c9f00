"""NumPy's .npy files, read a frame at a time and never unpickled."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.sky.formats import stack
from kerrgan.sky.formats.plane import Plane

_MAX_FORTRAN_BYTES = 2**31


def read(path: Path, array: str | None) -> Iterator[Plane]:
    with path.open("rb") as file:
        yield from read_stream(file, "the array", {})


def read_header(file: IO[bytes]) -> tuple[stack.Shape, bool, np.dtype]:
    first_version = npy_format.read_magic(file) == (1, 0)
    reader = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
    return reader(file)


def read_stream(file: IO[bytes], name: str, labels: Mapping[str, NDArray]) -> Iterator[Plane]:
    shape, fortran_order, dtype = read_header(file)
    frame = stack.frame_shape(shape, dtype)
    count = math.prod(shape) // math.prod(frame)

    def take(part: stack.Shape) -> NDArray:
        wanted = math.prod(part) * dtype.itemsize
        if len(data := file.read(wanted)) < wanted:
            raise KerrganError("it is truncated")
        return np.frombuffer(data, dtype).reshape(part, order="F" if fortran_order else "C")

    if not fortran_order:
        return stack.planes((take(frame) for _ in range(count)), count, name, labels)
    if math.prod(shape) * dtype.itemsize > _MAX_FORTRAN_BYTES:
        raise KerrganError(
            "a stack over 2 GB must be in C order; save numpy.ascontiguousarray of it"
        )
    return stack.planes(take(shape).reshape(count, *frame), count, name, labels)
