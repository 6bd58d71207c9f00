"""Two passes over a researcher's files: one for each image's labels, and one for its pixels."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

from kerrgan.errors import KerrganError
from kerrgan.sky.discovery import Discovery, discover
from kerrgan.sky.formats.plane import MAX_IMAGES
from kerrgan.sky.image import Image, Labels
from kerrgan.sky.reading import Reader
from kerrgan.sky.report import Report


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry(Labels):
    position: int  # among its file's images
    shape: tuple[int, ...]
    fov_uas: tuple[float, float]
    flux_jy: float
    centroid_uas: tuple[float, float]
    digest: bytes
    mirrored: bool = False  # north for south, to be seen from the other side of the disc

    @classmethod
    def of(cls, image: Image, position: int) -> Entry:
        return cls(
            **{label.name: getattr(image, label.name) for label in fields(Labels)},
            position=position,
            shape=image.pixels.shape,
            fov_uas=image.fov_uas,
            flux_jy=image.flux_jy,
            centroid_uas=image.centroid_uas,
            digest=hashlib.sha1(image.pixels.tobytes(), usedforsecurity=False).digest(),
        )


def survey(path: Path, reader: Reader, report: Report) -> tuple[Discovery, list[Entry]]:
    found = discover(path, report)
    entries: list[Entry] = []
    for image in reader.read(found, report, strays=path.is_dir()):
        follows = entries and entries[-1].path == image.path
        entries.append(Entry.of(image, entries[-1].position + 1 if follows else 0))
        if len(entries) > MAX_IMAGES:
            raise KerrganError(f"{path} holds more than {MAX_IMAGES} images, which is the limit")
    if not entries and not report.problems:
        report.problem(path, "it holds no images")
    return found, entries


def reread(
    frames: list[list[Entry]], found: Discovery, reader: Reader
) -> Iterator[tuple[int, int, Image]]:
    """Each entry's place in `frames` and its image, in whatever order reads each file once."""
    places: dict[Path, dict[int, tuple[int, int, Entry]]] = {}
    for row, entries in enumerate(frames):
        for channel, entry in enumerate(entries):
            places.setdefault(entry.path, {})[entry.position] = row, channel, entry
    for path, wanted in places.items():
        for position, image in enumerate(reader.read_file(path, found.files[path], Report())):
            if position in wanted:
                row, channel, entry = wanted.pop(position)
                yield (
                    row,
                    channel,
                    replace(image, pixels=image.pixels[::-1]) if entry.mirrored else image,
                )
            if not wanted:
                break
        else:
            raise KerrganError(f"{path} changed while it was being read")
