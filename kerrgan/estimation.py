"""Putting a researcher's image files to a spin estimator."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kerrgan.library.library import Provenance
from kerrgan.library.survey import Entry, survey
from kerrgan.sky.discovery import Discovery
from kerrgan.sky.facts import agree
from kerrgan.sky.reading import Reader
from kerrgan.sky.report import Report, short
from kerrgan.sky.resample import regrid

if TYPE_CHECKING:
    from kerrgan.models.estimator import SpinEstimator

_BATCH = 64


@dataclass(frozen=True)
class Frames:
    """Files' images, paired into frames with the frequencies that an estimator needs."""

    frames: list[list[Entry]]
    found: Discovery
    reader: Reader

    @classmethod
    def find(cls, paths: list[Path], reader: Reader, data: Provenance) -> "Frames":
        report, found, entries = Report(), Discovery(), []
        for path in dict.fromkeys(paths):
            more, listed = survey(path, reader, report)
            found.files |= more.files
            entries += listed
        frames = _pair(entries, data.frequencies_ghz, report)
        report.conclude()
        return cls(frames, found, reader)

    def estimates(self, estimator: "SpinEstimator") -> Iterator[tuple[str, dict[str, float]]]:
        """Each frame's name, and what `estimator` makes of it."""
        data = estimator.card.data
        streams: dict[Path, tuple[int, Iterator]] = {}

        def plane(entry: Entry) -> np.ndarray:
            """A stack is read once, as long as its images are wanted in order."""
            at, images = streams.pop(entry.path, (entry.position + 1, iter(())))
            if at > entry.position:
                at, images = (
                    0,
                    self.reader.read_file(entry.path, self.found.files[entry.path], Report()),
                )
            image = next(islice(images, entry.position - at, None))
            streams[entry.path] = entry.position + 1, images
            if len(streams) > len(data.frequencies_ghz):
                del streams[next(iter(streams))]
            return regrid(image.pixels, image.pixel_uas, data.size, data.fov_uas)

        stacks = {
            entry.path
            for frame in self.frames[1:]
            for entry in frame
            if entry.position >= len(frame)
        }
        for start in range(0, len(self.frames), _BATCH):
            batch = self.frames[start : start + _BATCH]
            results = estimator.estimate([np.stack(list(map(plane, f)), axis=-1) for f in batch])
            for i, (first, *_) in enumerate(batch):
                name = short(first.path) + f" (frame {first.frame})" * (first.path in stacks)
                yield name, {key: float(values[i]) for key, values in results.items()}


def _pair(
    entries: list[Entry], frequencies: tuple[float, ...], report: Report
) -> list[list[Entry]]:
    """Images that share a place in a file, or else all their labels, are one frame."""
    wanted = " and ".join(f"{ghz:g}" for ghz in frequencies)
    usable: list[tuple[int, Entry]] = []
    for entry in entries:
        if entry.frequency_ghz is None:
            report.problem(entry.path, "no frequency is recorded; give --label frequency_ghz=...")
            continue
        channel = int(np.argmin(abs(np.subtract(frequencies, entry.frequency_ghz))))
        if agree("frequency_ghz", entry.frequency_ghz, frequencies[channel]):
            usable.append((channel, entry))
        else:
            report.note(
                f"skipped at {entry.frequency_ghz:g} GHz; the estimator needs {wanted}", entry.path
            )
    if entries and not usable and not report.problems:
        report.problem("", f"there is no image at {wanted} GHz, which the estimator needs")
    if len(frequencies) == 1:
        return [[entry] for _, entry in usable]

    channels_in: dict[Path, set[int]] = {}
    for channel, entry in usable:
        channels_in.setdefault(entry.path, set()).add(channel)
    frames: dict[object, list[tuple[int, Entry]]] = {}
    per_file: dict[tuple[Path, int], int] = {}
    for channel, entry in usable:
        key: object = (
            entry.spin,
            entry.rhigh,
            entry.frame,
            entry.time,
            entry.inclination_deg,
            entry.flow,
        )
        if len(channels_in[entry.path]) == len(frequencies):
            per_file[entry.path, channel] = per_file.get((entry.path, channel), 0) + 1
            key = entry.path, per_file[entry.path, channel]
        frames.setdefault(key, []).append((channel, entry))
    for frame in frames.values():
        frame.sort(key=lambda pair: pair[0])
        if [channel for channel, _ in frame] != list(range(len(frequencies))):
            cause = f"a frame needs one image at each of {wanted} GHz; number frames with --pattern"
            report.problem(frame[0][1].path, cause)
    return [[entry for _, entry in frame] for frame in frames.values()]
