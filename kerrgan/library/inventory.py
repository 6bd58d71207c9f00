"""What a path holds, as lines or a picture for a person to check."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.arrangement import group, unify
from kerrgan.library.library import SIZE, Library
from kerrgan.library.selection import NEVER_POOLED, label, show
from kerrgan.library.survey import Entry, reread
from kerrgan.sky.discovery import Discovery
from kerrgan.sky.reading import Reader
from kerrgan.sky.report import short
from kerrgan.sky.resample import regrid
from kerrgan.storage import staged

_LISTED_ONE_BY_ONE = 16
_DRAWN = 36
_GRID = "spin", "rhigh", "frequency_ghz"
_HEADINGS = ["spin", "R_high", "GHz", "images", "flux (Jy)", "frames", "gaps"]


def describe_files(entries: list[Entry]) -> Iterator[str]:
    def tally(values: Iterator[str]) -> str:
        counts = Counter(values).most_common()
        return "; ".join(f"{v} ({n})" if len(counts) > 1 else v for v, n in counts[:8])

    yield f"{len(entries)} images in {len({entry.path for entry in entries})} files"
    yield f"array read: {tally(entry.array for entry in entries)} (Stokes I only)"
    yield f"grid: {tally(map(_grid, entries))}"
    for name in NEVER_POOLED[:-1]:
        yield f"{name}: {tally(show(label(entry, name)) for entry in entries)}"

    def cell(entry: Entry) -> tuple[float, ...]:
        return tuple(np.inf if (v := getattr(entry, name)) is None else v for name in _GRID)

    rows = [
        [show(getattr(same[0], name)) for name in _GRID]
        + _counts([e.flux_jy for e in same], [e.frame for e in same if e.frame is not None])
        for same in group(unify(entries), cell).values()
    ]
    yield from table(_HEADINGS, rows)
    if len(entries) <= _LISTED_ONE_BY_ONE:
        yield ""
        yield from table(
            ["file", "GHz", "flux (Jy)", "centroid east, north (µas)"],
            [
                [
                    short(e.path),
                    show(e.frequency_ghz),
                    f"{e.flux_jy:.4f}",
                    "{:.2f}, {:.2f}".format(*e.centroid_uas),
                ]
                for e in entries
            ],
        )


def describe_library(library: Library) -> Iterator[str]:
    provenance = library.provenance
    yield f"grid: {provenance.size} x {provenance.size} pixels over {provenance.fov_uas:g} µas"
    splits = Counter(library.labels["split"].tolist())
    yield "frames: " + ", ".join(f"{count} {split}" for split, count in splits.items())
    rows = []
    for spin, rhigh in np.unique(library.labels[["spin", "rhigh"]]).tolist():
        movie = library.with_spin(spin).with_rhigh(rhigh)
        fluxes = np.array(
            [movie[i : i + 1].images().sum(axis=(0, 1, 2)) for i in range(len(movie))]
        )
        for ghz, flux in zip(provenance.frequencies_ghz, fluxes.T, strict=True):
            rows.append([*map(show, (spin, rhigh, ghz)), *_counts(flux, movie.labels["frame"])])
    yield from table(_HEADINGS, rows)


def draw_files(entries: list[Entry], found: Discovery, reader: Reader, out: Path) -> None:
    chosen = entries[:: -(-len(entries) // _DRAWN)]
    fov_uas = max(max(entry.fov_uas) for entry in chosen)
    images = {row: image for row, _, image in reread([[e] for e in chosen], found, reader)}
    panels = [regrid(i.pixels, i.pixel_uas, SIZE, fov_uas) for _, i in sorted(images.items())]
    titles = [_title(e.spin, e.rhigh, e.frequency_ghz) for e in chosen]
    _draw(panels, titles, fov_uas, " + ".join({e.origin for e in chosen if e.origin}), out)


def draw_library(library: Library, out: Path) -> None:
    chosen, data = library.thinned(_DRAWN), library.provenance
    titles = [_title(spin, rhigh, data.frequencies_ghz[0]) for spin, rhigh, *_ in chosen.labels]
    _draw(list(chosen.images()[..., 0]), titles, data.fov_uas, data.origin, out)


def _title(spin: float | None, rhigh: float | None, frequency_ghz: float | None) -> str:
    return f"a {show(spin)}, R_high {show(rhigh)}\n{show(frequency_ghz)} GHz"


def _draw(panels: list[NDArray], titles: list[str], fov_uas: float, origin: str, out: Path) -> None:
    from kerrgan.sky.sheet import draw_sheet

    scaled = np.array([panel / panel.max() for panel in panels])
    with staged(out) as draft:
        caption = f"Each panel is scaled to its own peak. {origin}"
        draw_sheet(scaled, titles, fov_uas, caption).savefig(draft)


def table(headings: list[str], rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in [headings, *rows]:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _grid(entry: Entry) -> str:
    (rows, columns), (width, height) = entry.shape, entry.fov_uas
    return (
        f"{rows} rows x {columns} columns, pixels {width / columns:.4g} x {height / rows:.4g} µas"
    )


def _counts(fluxes: Sequence[float], frames: Iterable[int]) -> list[str]:
    numbers = sorted(set(frames))
    step = min((b - a for a, b in pairwise(numbers)), default=1)
    gaps = [
        f"{a + step}" if b - a <= 2 * step else f"{a + step}-{b - step}"
        for a, b in pairwise(numbers)
        if b - a > step
    ]
    return [
        str(len(fluxes)),
        f"{min(fluxes):.4g} to {max(fluxes):.4g}",
        f"{numbers[0]} to {numbers[-1]}" if numbers else "unnumbered",
        ", ".join(gaps[:4]) + f" and {len(gaps) - 4} more" * (len(gaps) > 4) or "none",
    ]
