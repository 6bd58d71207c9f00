"""eht-imaging's text images: a header of comments, then x, y and Stokes I on each line."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from kerrgan.errors import KerrganError
from kerrgan.sky.formats.plane import Plane, check_size
from kerrgan.sky.units import JY_PER_PIXEL

_UAS_PER_ARCSEC = 1e6


def read(path: Path, array: str | None) -> Iterator[Plane]:
    with path.open(encoding="utf-8-sig") as file:
        comments = "".join(takewhile(lambda line: line.startswith("#"), file))
    header = dict(re.findall(r"# *(\w+): *(\S+)", comments))
    if missing := {"FOVX", "FOVY"} - header.keys():
        raise KerrganError(f"its header has no {' or '.join(sorted(missing))} line")
    rows, columns = int(header["FOVY"]), int(header["FOVX"])
    check_size(rows, columns)
    table = np.loadtxt(path, usecols=(0, 1, 2), ndmin=2, encoding="utf-8-sig")
    if len(table) != rows * columns:
        raise KerrganError(f"it has {len(table)} pixels where its header says {rows} x {columns}")

    # The header rounds the field of view to 1 µas. The coordinates are finer, and give directions.
    east, north, values = table.T.reshape(3, rows, columns)
    width = (east[0, 0] - east[0, -1]) / (columns - 1) * _UAS_PER_ARCSEC
    height = (north[-1, 0] - north[0, 0]) / (rows - 1) * _UAS_PER_ARCSEC
    if width == 0 or height == 0:
        raise KerrganError("its x must vary along each row of pixels, and its y between rows")
    values = values[:: int(np.sign(height)), :: int(np.sign(width))]
    facts = {"fov_uas": abs(width) * columns, "unit": JY_PER_PIXEL}
    facts |= {name: header[key] for name, key in [("frequency_ghz", "RF")] if key in header}
    yield Plane(values, facts, "I", aspect=abs(height / width))
