"""Putting a researcher's image files to a spin estimator."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import Provenance
from kerrgan.library.survey import Entry, reread, survey
from kerrgan.sky.discovery import Discovery
from kerrgan.sky.facts import agree
from kerrgan.sky.reading import Reader
from kerrgan.sky.report import Report, short
from kerrgan.sky.resample import regrid

if TYPE_CHECKING:
    from kerrgan.models.estimator import SpinEstimator

_BATCH = 512  # frames in memory at once


@dataclass(frozen=True)
class Frames:
    """Files' images, paired into frames with the frequencies that an estimator needs."""

    frames: list[list[Entry]]
    found: Discovery
    reader: Reader

    @classmethod
    def find(cls, paths: list[Path], reader: Reader, data: Provenance) -> Frames:
        report, found, entries = Report(), Discovery(), []
        for path in paths:
            more, listed = survey(path, reader, report)
            entries += [entry for entry in listed if entry.path not in found.files]
            found.files |= more.files
        frames = _pair(_channels(entries, data.frequencies_ghz, report), data, report)
        report.conclude()
        return cls(frames, found, reader)

    def estimates(self, estimator: SpinEstimator) -> Iterator[tuple[str, dict[str, float]]]:
        """Each frame's name, and what `estimator` makes of it."""
        frames_in = Counter(first.path for first, *_ in self.frames)
        for start in range(0, len(self.frames), _BATCH):
            batch = self.frames[start : start + _BATCH]
            results = estimator.estimate(self._pixels(batch, estimator.card.data))
            for i, (first, *_) in enumerate(batch):
                name = short(first.path) + f" (frame {first.frame})" * (frames_in[first.path] > 1)
                yield name, {key: float(values[i]) for key, values in results.items()}

    def _pixels(self, frames: list[list[Entry]], data: Provenance) -> NDArray:
        images = np.empty((len(frames), data.size, data.size, len(frames[0])), np.float32)
        for row, channel, image in reread(frames, self.found, self.reader):
            images[row, ..., channel] = regrid(
                image.pixels, image.pixel_uas, data.size, data.fov_uas
            )
        return images


def _channels(
    entries: list[Entry], frequencies: tuple[float, ...], report: Report
) -> dict[Entry, int]:
    """The channel of each image that is at one of the frequencies."""
    channels, needed = {}, f"the estimator needs {_listed(frequencies)} GHz"
    for entry in entries:
        if (ghz := entry.frequency_ghz) is None:
            report.problem(entry.path, "no frequency is recorded; give --label frequency_ghz=...")
            continue
        nearest = int(np.argmin(abs(np.subtract(frequencies, ghz))))
        if agree("frequency_ghz", ghz, frequencies[nearest]):
            channels[entry] = nearest
        else:
            report.note(f"skipped at {ghz:g} GHz; {needed}", entry.path)
    if not channels and not report.problems:
        report.problem("", f"no image can be used: {needed}")
    return channels


def _pair(channels: dict[Entry, int], data: Provenance, report: Report) -> list[list[Entry]]:
    """A file with every frequency holds whole frames. Other images pair up by their labels."""
    wanted = list(range(len(data.frequencies_ghz)))
    held = {(entry.path, channel) for entry, channel in channels.items()}
    frames: dict[Hashable, list[Entry]] = defaultdict(list)
    seen: Counter[tuple[Path, int]] = Counter()
    for e, channel in channels.items():
        seen[e.path, channel] += 1
        if all((e.path, each) in held for each in wanted):
            frames[e.path, seen[e.path, channel]].append(e)
        else:
            frames[e.spin, e.rhigh, e.frame, e.time, e.inclination_deg, e.flow].append(e)
    for frame in frames.values():
        frame.sort(key=channels.__getitem__)
        if [channels[entry] for entry in frame] != wanted:
            cause = f"a frame needs one image at each of {_listed(data.frequencies_ghz)} GHz"
            report.problem(frame[0].path, f"{cause}; --pattern can number the frames")
    return list(frames.values())


def _listed(frequencies: tuple[float, ...]) -> str:
    return " and ".join(f"{ghz:g}" for ghz in frequencies)
