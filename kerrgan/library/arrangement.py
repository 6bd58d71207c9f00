"""Putting images in order: frequencies into channels, and frames into movies."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import LABELS
from kerrgan.library.splits import MIN_FRAMES
from kerrgan.library.survey import Entry
from kerrgan.sky.report import Report


@dataclass(frozen=True)
class Arrangement:
    labels: NDArray  # a row for each frame, in the library's order
    frames: list[list[Entry]]  # each row's image at each frequency
    frequencies_ghz: tuple[float, ...]


def arrange(entries: list[Entry], report: Report) -> Arrangement:
    """Whatever keeps the images from being a library goes to `report`."""
    entries = unify(_labelled(entries, report))
    frequencies = tuple(sorted({entry.frequency_ghz for entry in entries if entry.frequency_ghz}))
    rows, frames = [], []
    for spin, of_spin in group(entries, lambda entry: entry.spin or 0.0).items():
        number = _frame_numbers(of_spin)
        for rhigh, movie in group(of_spin, lambda entry: entry.rhigh or 0.0).items():
            moments = group(movie, number.__getitem__)
            if len(moments) < MIN_FRAMES <= len(movie) and movie[0].frame is None:
                report.problem(movie[0].path.parent, "frames have no number or time; see --pattern")
                continue
            if len(moments) < MIN_FRAMES:
                cause = f"too few frames to split; {MIN_FRAMES} are needed"
                report.problem(f"spin {spin:g}, R_high {rhigh:g} ({len(moments)})", cause)
            _check_copies(moments.values(), report)
            for frame, images in moments.items():
                rows.append((spin, rhigh, frame, ""))
                frames.append(_channels(images, frequencies, report))
    return Arrangement(np.array(rows, LABELS), frames, frequencies)


def group[Key: Hashable](
    entries: Iterable[Entry], key: Callable[[Entry], Key]
) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(sorted(groups.items()))


def unify(entries: list[Entry]) -> list[Entry]:
    """Spell each label one way: a name's 0.94 is a header's 0.9375, and its 229 is 229.1."""
    for name, digits in [("spin", 2), ("rhigh", 3), ("frequency_ghz", 0)]:
        values = {v: float(f"{v:.6g}") for v in {getattr(e, name) for e in entries} - {None}}
        precise: dict[float, set[float]] = defaultdict(set)
        for value in values.values():
            precise[round(value, digits)] |= {value} - {round(value, digits)}
        spelling: dict[Any, Any] = {
            raw: next(iter(precise[value])) if len(precise[value]) == 1 else value
            for raw, value in values.items()
        }
        if any(raw != value for raw, value in spelling.items()):
            spelling[None] = None
            entries = [replace(e, **{name: spelling[getattr(e, name)]}) for e in entries]
    return entries


def _labelled(entries: list[Entry], report: Report) -> list[Entry]:
    complete = []
    for entry in entries:
        missing = [n for n in ("spin", "rhigh", "frequency_ghz") if getattr(entry, n) is None]
        if missing:
            flags = " ".join(f"--label {name}=..." for name in missing)
            cause = f"no {' or '.join(missing)} is recorded; give a manifest, --pattern or {flags}"
            report.problem(entry.path, cause)
        else:
            complete.append(entry)
    return complete


def _frame_numbers(entries: list[Entry]) -> dict[Entry, int]:
    """Numbers that rise with time: the files' own where they do, and otherwise the times' ranks."""
    numbers = {entry: entry.frame or 0 for entry in entries}
    times = {entry: round(entry.time, 6) for entry in entries if entry.time is not None}
    if len(times) < len(entries) or len(set(times.values())) < 2:
        return numbers
    pairs = sorted({(times[entry], numbers[entry]) for entry in entries})
    in_order = [number for _, number in pairs]
    if in_order == sorted(set(in_order)):
        return numbers
    rank = {time: i for i, time in enumerate(sorted(set(times.values())))}
    return {entry: rank[times[entry]] for entry in entries}


def _channels(images: list[Entry], frequencies: tuple[float, ...], report: Report) -> list[Entry]:
    by_frequency = group(images, lambda entry: entry.frequency_ghz or 0.0)
    for first, *others in by_frequency.values():
        for other in others:
            place = f"{other.path} and {first.path.name}"
            report.problem(place, "duplicates, with the same spin, R_high, frequency and frame")
    if missing := [f"{ghz:g}" for ghz in frequencies if ghz not in by_frequency]:
        report.problem(
            images[0].path,
            f"this frame has no image at {' or '.join(missing)} GHz; add it, or keep only some "
            f"frequencies with --select frequency_ghz={next(iter(by_frequency)):g}",
        )
    return [same[0] for same in by_frequency.values()]


def _check_copies(moments: Iterable[list[Entry]], report: Report) -> None:
    """A frame saved twice could land in both training and test."""
    seen: dict[bytes, Entry] = {}
    for images in moments:
        for entry in images:
            if first := seen.get(entry.digest):
                place = f"{entry.path} (frame {entry.frame}) and {first.path.name} ({first.frame})"
                report.problem(place, "duplicates, with the same pixels in two frames")
        seen |= {entry.digest: entry for entry in images}
