"""FITS images, through astropy."""

import math
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from astropy import units as u
from astropy.io import fits
from astropy.utils.exceptions import AstropyWarning
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.physics.constants import M87_RA_DEC_DEG
from kerrgan.sky.facts import Facts
from kerrgan.sky.formats.plane import Plane, check_size
from kerrgan.sky.units import JY_PER_PIXEL

FORMAT = 1
_UAS_PER_DEGREE = 3.6e9
_MJD = 57854.0  # 11 April 2017; eht-imaging wants a date
_TEXT_CARD = 72
_BLOCK = 2880  # bytes, to a multiple of which the header and the data are each padded

# Our own cards, which are read back under the same names.
_CARDS = {
    "spin": ("SPIN", "dimensionless black-hole spin"),
    "rhigh": ("RHIGH", "R_high of the R-beta electron model"),
    "inclination_deg": ("INCLIN", "[deg] inclination"),
    "flow": ("FLOW", "type of accretion flow"),
    "frame": ("FRAME", "index of the frame or sample"),
    "blur_uas": ("BLUR", "[uas] FWHM of the Gaussian blur"),
    "position_angle_deg": ("POSANGLE", "[deg] turn east of north"),
    "origin": ("DATAORIG", ""),
}
_WRITTEN_CARDS = _CARDS | {
    "synthetic": ("SYNTHET", "made by kerrgan: no observation, no GRMHD run"),
    "model": ("MODEL", ""),
    "seed": ("SEED", "random seed"),
    "extrapolated": ("EXTRAPOL", "spin lies outside the trained range"),
}
_HISTORY = {"spin": "a", "rhigh": "Rhigh", "inclination_deg": "i", "time": "t"}


def read(path: Path, array: str | None) -> Iterator[Plane]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AstropyWarning)  # loose cards are usual and harmless
        name, header, cube = _load(path, array)
        facts, flip, aspect = _geometry(header, cube.shape[-1])
        facts |= _labels(header)
        planes = list(_split_axes(header, cube))
    for values, axis_facts, index in planes:
        yield Plane(flip(values), facts | axis_facts, name, aspect, index)


def _load(path: Path, array: str | None) -> tuple[str, fits.Header, NDArray]:
    with fits.open(path) as units:
        images = (unit for unit in units if unit.is_image and len(unit.shape) >= 2)
        unit = next((each for each in images if array in (None, each.name)), None)
        if unit is None:
            raise KerrganError(f"it holds no image{f' named {array}' if array else ''}")
        if str(unit.header.get("STOKES", "I")).strip().upper() not in ("I", "1"):
            raise KerrganError(f"it holds Stokes {unit.header['STOKES']}, not I")
        check_size(*unit.shape[-2:], *unit.shape[:-2])
        header = unit.header
        if unit is not units[0]:
            header = header.copy()
            header.extend(units[0].header, unique=True)
        try:
            return unit.name, header, unit.data
        except TypeError, ValueError:
            raise KerrganError("it is truncated") from None


def _geometry(header: fits.Header, columns: int) -> tuple[Facts, Any, float]:
    """The scale and turn of the picture, a function that unmirrors it, and its pixels' aspect."""

    def matrix(prefix: str, diagonal: float) -> NDArray:
        axes = 1, 2
        return np.array(
            [[header.get(f"{prefix}{i}_{j}", diagonal * (i == j)) for j in axes] for i in axes],
            float,
        )

    if any(f"CD{i}_{j}" in header for i in (1, 2) for j in (1, 2)):
        steps = matrix("CD", 0)
    else:
        lengths = np.diag([float(header.get(f"CDELT{i}", 0)) for i in (1, 2)])
        turn = math.radians(header.get("CROTA2", 0))
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        steps = rotation @ lengths if turn else lengths @ matrix("PC", 1)
    if np.linalg.det(steps) == 0:
        return {}, np.asarray, 1.0
    steps *= [[_uas_per(header.get(f"CUNIT{i}", ""))] for i in (1, 2)]
    if str(header.get("CTYPE1", "")).upper().startswith("DEC"):
        steps = steps[::-1]
    # The columns of `steps` are now the (east, north) of one pixel along x and along y.
    width, height = np.hypot(*steps)
    facts = {"fov_uas": width * columns}
    if angle := round(-math.degrees(math.atan2(*steps[:, 1])), 6):
        facts["position_angle_deg"] = angle
    return facts, np.fliplr if np.linalg.det(steps) > 0 else np.asarray, height / width


def _uas_per(unit: str) -> float:
    name = unit.strip().lower()
    if name in ("", "deg", "degree", "degrees"):
        return _UAS_PER_DEGREE
    try:
        return float(u.Unit(name).to(u.uas))
    except ValueError:
        raise KerrganError(f"its axes are in {unit!r}, which is not an angle") from None


def _labels(header: fits.Header) -> Facts:
    facts: Facts = {}
    cards = [str(card) for card in header.get("HISTORY", [])]
    # A full card may stop in the middle of a token, or at its end.
    for history in " ".join(cards), "".join(card.ljust(_TEXT_CARD) for card in cards):
        for name, key in _HISTORY.items():
            number = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
            if match := re.search(rf"(?<![A-Za-z_]){key} ?= ?({number})", history, re.IGNORECASE):
                facts[name] = match[1]
    if str(header.get("BUNIT", "")).strip():
        facts["unit"] = header["BUNIT"]
    if hz := header.get("FREQ") or header.get("RESTFRQ") or header.get("RESTFREQ"):
        facts["frequency_ghz"] = float(hz) / 1e9
    if header.get("BMAJ") and header.get("BMIN"):
        facts["blur_uas"] = math.sqrt(header["BMAJ"] * header["BMIN"]) * _UAS_PER_DEGREE
    if "KERRGAN" in header:
        if header["KERRGAN"] != FORMAT:
            raise KerrganError(f"it has format {header['KERRGAN']}: upgrade kerrgan to read it")
        facts |= {name: header[card] for name, (card, _) in _CARDS.items() if card in header}
        facts["origin"] = facts.get("origin", "").encode().decode("unicode_escape") or None
    else:
        facts |= {n: header[n] for n in ("spin", "rhigh") if isinstance(header.get(n), int | float)}
    return facts


def _split_axes(header: fits.Header, cube: NDArray) -> Iterator[tuple[NDArray, Facts, int | None]]:
    """Each Stokes I plane of an array with any further axes."""
    choices: list[list[tuple[int, Facts, int | None]]] = []
    for axis in range(cube.ndim, 2, -1):
        count, kind = cube.shape[-axis], str(header.get(f"CTYPE{axis}", "")).upper()
        step = header.get(f"CD{axis}_{axis}", header.get(f"CDELT{axis}", 1))
        offsets = np.arange(1, count + 1) - header.get(f"CRPIX{axis}", 1)
        values = header.get(f"CRVAL{axis}", 1) + step * offsets
        if kind.startswith("FREQ"):
            unit = str(header.get(f"CUNIT{axis}") or "Hz").replace("HZ", "Hz")
            ghz = u.Unit(unit).to(u.Hz, values) / 1e9
            choices.append([(i, {"frequency_ghz": ghz[i]}, None) for i in range(count)])
        elif kind.startswith("STOKES"):
            if 1 not in values:
                raise KerrganError("it holds no Stokes I")
            choices.append([(list(values).index(1), {}, None)])
        elif count == 1 or (count <= 4 and not kind and _is_polarisation(cube, -axis)):
            choices.append([(0, {}, None)])
        elif kind in ("", "TIME", "FRAME") and (kind or count > 4):
            choices.append([(i, {}, i) for i in range(count)])
        else:
            raise KerrganError(f"its axis {axis} needs CTYPE{axis} = FREQ, STOKES or TIME")
    for at in np.ndindex(*map(len, choices)):
        chosen = [options[i] for options, i in zip(choices, at, strict=True)]
        facts = {name: value for _, more, _ in chosen for name, value in more.items()}
        index = next((index for *_, index in chosen if index is not None), None)
        yield cube[tuple(i for i, *_ in chosen)], facts, index


def _is_polarisation(cube: NDArray, axis: int) -> bool:
    """Whether a short, unnamed axis is Stokes I, Q, U, V, as it is for eht-imaging."""
    intensity, *others = np.moveaxis(cube, axis, 0)
    return bool(sum(abs(plane).sum() for plane in others) < 0.5 * len(others) * intensity.sum())


def write(path: Path, pixels: NDArray, facts: Facts) -> None:
    """One image at one frequency, with the cards that eht-imaging and DS9 look for."""
    rows, columns = pixels.shape
    step = facts["fov_uas"] / columns / _UAS_PER_DEGREE
    cards: list[tuple[Any, ...]] = [("SIMPLE", True), ("BITPIX", -32), ("NAXIS", 2)]
    cards += [("NAXIS1", columns), ("NAXIS2", rows)]
    cards += [("OBJECT", "M87"), ("TELESCOP", "VLBI"), ("RADESYS", "ICRS")]
    for axis, kind, sign, count in [(1, "RA---SIN", -1, columns), (2, "DEC--SIN", 1, rows)]:
        cards += [(f"CTYPE{axis}", kind), (f"CUNIT{axis}", "deg"), (f"CDELT{axis}", sign * step)]
        cards += [(f"CRPIX{axis}", (count + 1) / 2), (f"CRVAL{axis}", M87_RA_DEC_DEG[axis - 1])]
    cards += [("OBSRA", M87_RA_DEC_DEG[0]), ("OBSDEC", M87_RA_DEC_DEG[1]), ("MJD", _MJD)]
    cards += [("FREQ", facts["frequency_ghz"] * 1e9), ("BUNIT", JY_PER_PIXEL.upper())]
    cards += [("STOKES", "I"), ("KERRGAN", FORMAT, "version of the cards below")]
    for name, (card, comment) in _WRITTEN_CARDS.items():
        if isinstance(value := facts.get(name), str):  # FITS allows only printable ASCII
            cards.append((card, value.encode("unicode_escape").decode()))
        elif value is not None:
            cards.append((card, value, comment))
    header = "".join(_card(*card) for card in [*cards, ("END",)]).encode()
    data = pixels.astype(">f4").tobytes()
    path.write_bytes(header + b" " * (-len(header) % _BLOCK) + data + bytes(-len(data) % _BLOCK))


@lru_cache(maxsize=256, typed=True)
def _card(*fields: Any) -> str:
    """Laying cards out takes astropy far longer than writing a file, and most never change."""
    return str(fits.Card(*fields).image) if fields[1:] else fields[0].ljust(80)
