"""From files to labelled images in one orientation and one unit."""

import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.sky import names
from kerrgan.sky.discovery import Discovery, discover
from kerrgan.sky.facts import Facts, parse_facts, reconcile
from kerrgan.sky.formats import UnknownFormatError, read_planes
from kerrgan.sky.formats.plane import Plane
from kerrgan.sky.image import Image, Labels
from kerrgan.sky.report import Report
from kerrgan.sky.resample import regrid, rotate
from kerrgan.sky.units import to_jy_per_pixel

# Files of these kinds lie about in a simulation's folder, and nobody takes them for its images.
_STRAY = re.compile(
    r"(\.(md|rst|txt|log|out|err|par|in|ini|cfg|conf|json|ya?ml|toml|xml|html|tex|pdf|png|jpe?g"
    r"|gif|svg|mp4|py|ipynb|sh|sb|sbatch|slurm|xlsx|ods|docx|md5|sha256|bak))?",
    re.IGNORECASE,
)
_DAMAGE = (OSError, EOFError, ValueError, TypeError, KeyError, zipfile.BadZipFile, zlib.error)
_LABELS = {label.name for label in fields(Labels)} - {"path", "array"}


@dataclass(frozen=True)
class Reader:
    """How to read files: what the user states about them, beyond what they say themselves."""

    overrides: Facts = field(default_factory=dict)
    pattern: str | None = None
    turned_by_spin_deg: float = 0.0  # pictures were turned by this, or by minus it if a < 0

    @cached_property
    def _pattern(self) -> names.Pattern | None:
        return names.Pattern(self.pattern) if self.pattern else None

    def __post_init__(self) -> None:
        stated = {name: value for name, value in self.overrides.items() if value is not None}
        object.__setattr__(self, "overrides", parse_facts(stated))
        if not math.isfinite(self.turned_by_spin_deg):
            raise KerrganError(f"pictures cannot be turned by {self.turned_by_spin_deg} degrees")
        _ = self._pattern  # a bad pattern fails here, not once for each file

    def read(self, found: Discovery, report: Report, strays: bool) -> Iterator[Image]:
        """Every sound image. What is wrong with the others goes to `report`."""
        for path, listed in found.files.items():
            try:
                yield from self.read_file(path, listed, report)
            except UnknownFormatError as error:
                if strays and listed is None and _STRAY.fullmatch(path.suffix):
                    report.note("skipped, as neither an image nor a manifest", path)
                else:
                    report.problem(path, str(error))
            except KerrganError as error:
                report.problem(path, str(error))
            except _DAMAGE as error:
                report.problem(path, f"it is truncated, damaged or unreadable ({error})")

    def read_file(self, path: Path, listed: Facts | None, report: Report) -> Iterator[Image]:
        if not path.is_file():
            raise KerrganError("it is a broken link, or not a regular file")
        stated = {"the manifest": listed or {}, "the options": self.overrides}
        for plane in read_planes(path, self.overrides.get("array") or (listed or {}).get("array")):
            facts = self._facts(path, plane, stated, report)
            image = self._standardise(path, plane, facts)
            where = path if plane.index is None else f"{path} (frame {plane.index})"
            if not np.isfinite(image.pixels).all():
                report.problem(where, "it has NaN or infinite pixels")
            elif image.flux_jy <= 0:
                report.problem(where, "it is blank: its flux is not above zero")
            else:
                yield image

    def _facts(self, path: Path, plane: Plane, stated: dict[str, Facts], report: Report) -> Facts:
        found = {"its header": parse_facts(plane.facts)}
        number = None
        if self._pattern:
            stated = {"the pattern": self._pattern.labels(path), **stated}
        else:
            found["its name"], number = names.from_file_name(path)
            found |= names.from_folders(path.parent)
        # A header's angle is exact, whereas names follow no one convention for its sign.
        if "position_angle_deg" in plane.facts:
            angle = {"position_angle_deg": found["its header"]["position_angle_deg"]}
            found = {source: facts | angle for source, facts in found.items()}
        facts = reconcile(found, stated, lambda text: report.note(text, path))

        if plane.index is not None:
            facts["frame"] = (facts.get("frame") or 0) + plane.index
        elif facts.get("frame") is None:
            facts["frame"] = number
        channel, channels = plane.channel
        ghz = facts.get("frequency_ghz")
        if isinstance(ghz, tuple) and len(ghz) == channels:
            facts["frequency_ghz"] = ghz[channel]
        elif isinstance(ghz, tuple) or (channels > 1 and ghz != plane.facts.get("frequency_ghz")):
            raise KerrganError(
                f"its last axis holds {channels} frequencies; give as many, as in "
                "--label frequency_ghz=230+345"
            )
        return facts

    def _standardise(self, path: Path, plane: Plane, facts: Facts) -> Image:
        if facts.get("fov_uas") is None:
            raise KerrganError(f"its scale is unknown ({plane.scale_hint}); give --fov-uas")
        if facts.get("unit") is None:
            raise KerrganError("its unit is unknown (the file does not record it); give --unit")
        width = facts["fov_uas"] / plane.values.shape[1]
        pixel_uas = width, width * plane.aspect
        factor = to_jy_per_pixel(
            facts["unit"], math.prod(pixel_uas), facts.get("frequency_ghz"), facts.get("blur_uas")
        )
        with np.errstate(over="ignore", invalid="ignore"):  # reported as infinite pixels
            pixels = np.multiply(plane.values, factor, dtype=float).astype(np.float32, order="C")

        angle = facts.get("position_angle_deg") or 0.0
        if self.turned_by_spin_deg:
            if facts.get("spin") is None:
                raise KerrganError("its spin is unknown, so its turn by spin cannot be undone")
            angle += self.turned_by_spin_deg * (1 if facts["spin"] >= 0 else -1)
        pixels, pixel_uas = _turn(pixels, pixel_uas, round(-angle, 4))
        labels = {name: value for name, value in facts.items() if name in _LABELS}
        return Image(pixels=pixels, pixel_uas=pixel_uas, path=path, array=plane.array, **labels)


def _turn(
    pixels: NDArray, pixel_uas: tuple[float, float], angle_deg: float
) -> tuple[NDArray, tuple[float, float]]:
    width, height = pixel_uas
    if angle_deg % 90 == 0:
        return rotate(pixels, angle_deg), (height, width) if angle_deg % 180 else pixel_uas
    if not math.isclose(width, height, rel_tol=1e-6) or len(pixels) != len(pixels.T):
        fov = max(width * pixels.shape[1], height * pixels.shape[0])
        size = round(fov / min(pixel_uas))
        pixels, pixel_uas = regrid(pixels, pixel_uas, size, fov), (fov / size, fov / size)
    return rotate(pixels, angle_deg), pixel_uas


def read_images(
    path: str | Path,
    *,
    pattern: str | None = None,
    turned_by_spin_deg: float = 0.0,
    **overrides: Any,
) -> list[Image]:
    """Read a file, a manifest or a folder, ordered by spin, R_high, time and frequency.

    `overrides` supply or replace labels: `spin`, `rhigh`, `frequency_ghz`, `inclination_deg`,
    `flow`, `blur_uas`, `position_angle_deg`, `fov_uas`, `unit`, `array` and `origin`.
    Every problem with the files is raised together, as one `KerrganError`.
    """
    path, report = Path(path).expanduser(), Report()
    reader = Reader(overrides, pattern, turned_by_spin_deg)
    images = list(reader.read(discover(path, report), report, strays=path.is_dir()))
    if not images and not report.problems:
        report.problem(path, "it holds no images")
    report.conclude()
    return sorted(images, key=_order)


def _order(image: Image) -> list[float]:
    labels = image.spin, image.rhigh, image.time, image.frame, image.frequency_ghz
    return [-math.inf if label is None else label for label in labels]
