"""HDF5 files: ipole's, Frankfurt's, eht-imaging's movies, and our own stacks."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from kerrgan.errors import KerrganError
from kerrgan.physics.constants import UAS_PER_RADIAN
from kerrgan.sky.facts import Facts
from kerrgan.sky.formats import stack
from kerrgan.sky.formats.plane import Plane, check_size
from kerrgan.sky.product import Batch, Product
from kerrgan.sky.units import JY_PER_PIXEL

_R_BETA_ELECTRONS = 2
_WIDEST_PIXEL_RADIANS = 1e-5  # two arcseconds


def read(path: Path, array: str | None) -> Iterator[Plane]:
    with h5py.File(path, "r", locking=False) as file:
        header = file.get("header")
        if isinstance(header, h5py.Dataset) and "I" in file:
            yield from _read_movie(file["I"], file.get("times"), header.attrs)
        elif isinstance(header, h5py.Group) and ("unpol" in file or "pol" in file):
            yield _read_ipole(file, array)
        elif "alpha" in file and "beta" in file:
            raise KerrganError(
                "it holds RAPTOR's adaptive blocks, which are not an image; regrid and save as FITS"
            )
        elif stack.FORMAT_KEY in file or array:
            yield from _read_stack(file, array)
        else:
            raise KerrganError(
                "its layout is not ipole's, Frankfurt's or eht-imaging's; if one of its arrays "
                f"({', '.join(list(file)[:8])}) holds plain images, name it with --array"
            )


def _read_ipole(file: h5py.File, array: str | None) -> Plane:
    """Frankfurt's files share this layout, and keep their labels elsewhere in the header."""

    def first(*names: str) -> Any:
        for name in names:
            if (value := _scalar(file, name)) is not None:
                return value
        return None

    def times(value: Any, factor: float) -> float | None:
        return None if value is None else float(value) * factor

    name = array or ("unpol" if "unpol" in file else "pol")
    if name not in ("unpol", "pol") or name not in file:
        raise KerrganError(f"it has no Stokes I array {name!r}; ipole writes unpol and pol")
    data = file[name]
    if data.ndim != (2 if name == "unpol" else 3):
        raise KerrganError(f"its array {name} has the unexpected shape {data.shape}")
    columns, rows = data.shape[:2]
    check_size(rows, columns)
    values = (data[()] if name == "unpol" else data[:, :, 0]).T
    scale = first("header/scale")

    width_m, height_m = first("header/camera/dx"), first("header/camera/dy")
    width, height = first("header/camera/fovx_dsource"), first("header/camera/fovy_dsource")
    if not width and width_m:
        length, distance = first("header/units/L_unit"), first("header/dsource")
        width = length and distance and width_m * length / distance * UAS_PER_RADIAN
    tall = height / width if width and height else height_m and width_m and height_m / width_m

    spin = first("fluid_header/a", "header/a", "header/bh/spin")
    if spin is None:
        spin = first(f"fluid_header/geom/{str(first('fluid_header/metric')).lower()}/a")
    flow = str(first("fluid_header/type", "header/bh/acc")).upper()
    facts: Facts = {
        "spin": spin,
        "rhigh": first("header/electrons/rhigh", "header/emission/Rhigh"),
        "frequency_ghz": times(first("header/freqcgs"), 1e-9),
        "inclination_deg": first("header/camera/thetacam", "header/bh/inc"),
        # ipole turns its camera by this angle, so the picture turns the other way.
        "position_angle_deg": times(first("header/camera/rotcam"), -180 / math.pi),
        "time": first("header/t", "header/bh/time"),
        "flow": flow if flow in ("MAD", "SANE") else None,
        "fov_uas": width or None,
        "unit": JY_PER_PIXEL if scale else None,
    }
    facts = {fact: value for fact, value in facts.items() if value is not None}
    if "rhigh" not in facts and first("header/electrons/type") not in (None, _R_BETA_ELECTRONS):
        facts["rhigh"] = None  # a number in the file's name belongs to another electron model
    return Plane(values * (scale or 1), facts, name, aspect=tall * columns / rows if tall else 1.0)


def _scalar(file: h5py.File, name: str) -> Any:
    """A 0-d dataset's value, or None. h5py's low-level calls are several times faster here."""
    try:
        dataset = h5py.h5d.open(file.id, name.encode())
    except KeyError:
        return None
    if dataset.get_space().get_simple_extent_npoints() != 1:
        return None
    if dataset.get_type().get_class() == h5py.h5t.STRING:
        return np.asarray(h5py.Dataset(dataset).asstr()[()]).item()
    value = np.empty(1)
    dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, value)
    return float(value[0])


def _read_movie(frames: h5py.Dataset, times: h5py.Dataset | None, header: Any) -> Iterator[Plane]:
    if frames.ndim != 3:
        raise KerrganError(f"its array I has the unexpected shape {frames.shape}")
    count, rows, columns = frames.shape
    check_size(rows, columns, count)
    facts: Facts = {"unit": JY_PER_PIXEL}
    if "rf" in header:
        facts["frequency_ghz"] = float(header["rf"]) / 1e9
    pixel = float(header.get("psize", math.nan))
    if 0 < pixel < _WIDEST_PIXEL_RADIANS:
        facts["fov_uas"] = pixel * UAS_PER_RADIAN * columns
    hint = f"its pixel size, {pixel:g}, cannot be in radians"
    for index in range(count):
        timed = facts if times is None else facts | {"time": times[index]}
        yield Plane(frames[index][::-1], timed, "I", index=index, scale_hint=hint)


def _read_stack(file: h5py.File, array: str | None) -> Iterator[Plane]:
    shapes = {name: item.shape or () for name, item in file.items() if hasattr(item, "shape")}
    if array and isinstance(file.get(array), h5py.Dataset):
        shapes[array] = file[array].shape  # it may lie within a group
    labels = stack.read_labels(shapes, lambda name: np.asarray(file[name][()]))
    name = stack.choose_array(shapes, array)
    data = file[name]
    frame = stack.frame_shape(data.shape, data.dtype)
    count = data.size // math.prod(frame)
    frames = ((data[i] if count > 1 else data[()]).reshape(frame) for i in range(count))
    return stack.planes(frames, count, name, labels)


def write(path: Path, product: Product, batches: Iterable[Batch]) -> None:
    # Through a file of Python's, a full disk is a plain OSError.
    with path.open("w+b") as stream, h5py.File(stream, "w") as file:
        for name, value in {stack.FORMAT_KEY: stack.FORMAT, **product.facts}.items():
            file[name] = value
        start = 0
        for batch in batches:
            for name, values in {stack.IMAGES: batch.images, **batch.labels}.items():
                is_text = values.dtype.kind == "U"
                dtype = h5py.string_dtype() if is_text else values.dtype
                column = file.require_dataset(name, (product.count, *values.shape[1:]), dtype)
                column[start : start + len(values)] = values.astype(dtype, copy=False)
            start += len(batch.images)
