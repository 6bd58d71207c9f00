"""Plain arrays of frames, with or without labels beside them.

kerrgan's own .npz and HDF5 files are such stacks: `images` is (frames, rows, columns,
frequencies), `frequency_ghz` lists the last axis, and any other label is one value or one a frame.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import KINDS, Facts
from kerrgan.sky.formats.plane import MAX_IMAGES, Plane, check_size
from kerrgan.sky.units import JY_PER_PIXEL

FORMAT, FORMAT_KEY, IMAGES = 1, "kerrgan_format", "images"
MAX_CHANNELS = 8  # a last axis this short holds frequencies, not columns

type Shape = tuple[int, ...]


def choose_array(shapes: Mapping[str, Shape], wanted: str | None) -> str:
    candidates = [name for name, shape in shapes.items() if len(shape) >= 2]
    usual = [name for name in candidates if name in (IMAGES, "frames", "image", "I")]
    for choice in [[wanted] if wanted in candidates else []] if wanted else [candidates, usual]:
        if len(choice) == 1:
            return choice[0]
    listing = ", ".join(f"{name} {shapes[name]}" for name in candidates) or "none"
    raise KerrganError(f"say which array holds the images with --array; it has {listing}")


def frame_shape(shape: Shape, dtype: np.dtype) -> Shape:
    """The (rows, columns, frequencies) of one frame in an array of `shape`."""
    if dtype.hasobject:
        raise KerrganError("it holds a pickle, which could run code; save a plain numeric array")
    if dtype.kind not in "fiu":
        raise KerrganError(f"its values are {dtype}, not real numbers")
    has_channels = len(shape) > 2 and shape[-1] <= MAX_CHANNELS
    full = shape if has_channels else (*shape, 1)
    if len(full) not in (3, 4):
        raise KerrganError(
            f"its shape {shape} is not ([frames,] rows, columns[, 1-{MAX_CHANNELS} frequencies])"
        )
    check_size(*full[-3:-1], *full[:-3], full[-1])
    return full[-3:]


def read_labels(shapes: Mapping[str, Shape], load: Callable[[str], NDArray]) -> dict[str, NDArray]:
    if FORMAT_KEY in shapes and (found := load(FORMAT_KEY)) != FORMAT:
        raise KerrganError(f"it has format {found}, not {FORMAT}: upgrade kerrgan to read it")
    small = [n for n, shape in shapes.items() if len(shape) < 2 and max([0, *shape]) <= MAX_IMAGES]
    return {name: load(name) for name in small if name in KINDS}


def planes(
    frames: Iterable[NDArray], count: int, array: str, labels: Mapping[str, NDArray]
) -> Iterator[Plane]:
    """The planes of `count` frames, each (rows, columns, frequencies)."""
    for index, frame in enumerate(frames):
        channels = frame.shape[-1]
        for channel in range(channels):
            facts: Facts = {"unit": JY_PER_PIXEL}
            for name, values in labels.items():
                at, size = (channel, channels) if name == "frequency_ghz" else (index, count)
                if values.size not in (1, size):
                    raise KerrganError(f"it has {values.size} values of {name}, not 1 or {size}")
                value = values.flat[at if values.size > 1 else 0]
                facts[name] = value.decode() if isinstance(value, bytes) else value
            numbered = count > 1 and np.size(labels.get("frame", 0)) == 1
            place = index if numbered else None
            yield Plane(frame[..., channel], facts, array, index=place, channel=(channel, channels))
