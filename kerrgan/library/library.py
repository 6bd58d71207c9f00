"""The memory-mapped library that feeds all training."""

import hashlib
import mmap
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.library.splits import SPLITS, assign_splits
from kerrgan.storage import read_record, staged, write_record

FORMAT = 1
RECORD = "library.json"
SIZE = 128
SIZES = range(32, 513, 32)
LABELS = np.dtype([("spin", "f8"), ("rhigh", "f8"), ("frame", "i8"), ("split", "U10")])
SPIN_ROUNDING = 0.0051  # "0.94" names a simulation run at 0.9375


@dataclass(frozen=True)
class Provenance:
    """What every frame of a library has in common. Runs, models and files inherit it."""

    name: str
    origin: str
    fov_uas: float
    frequencies_ghz: tuple[float, ...]
    inclination_deg: float | None = None
    flow: str | None = None
    blur_uas: float | None = 0.0
    size: int = SIZE

    @property
    def pixel_uas(self) -> float:
        return self.fov_uas / self.size

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Provenance:
        return cls(**{**record, "frequencies_ghz": tuple(record["frequencies_ghz"])})


@dataclass(frozen=True, eq=False)
class Library:
    """Frames in Jy/pixel with their labels, or a selection of them."""

    folder: Path
    provenance: Provenance
    fingerprint: str  # of the whole library's pixels, labels and scale
    gap_frames: int
    labels: NDArray
    _pixels: NDArray
    _rows: NDArray

    @classmethod
    def open(cls, folder: Path) -> Library:
        record = read_record(folder / RECORD, FORMAT)
        try:
            pixels = np.load(folder / "pixels.npy", mmap_mode="r")
            labels = np.load(folder / "labels.npy")
        except (OSError, ValueError, EOFError) as error:
            raise KerrganError(f"the library in {folder} is damaged: {error}") from None
        provenance = Provenance.from_record(record["provenance"])
        identity = record["fingerprint"], record["gap_frames"]
        return cls(folder, provenance, *identity, labels, pixels, np.arange(len(labels)))

    @classmethod
    def write(
        cls,
        folder: Path,
        provenance: Provenance,
        labels: NDArray,
        planes: Iterable[tuple[int, int, NDArray]],
    ) -> Library:
        """Store `planes`, in any order: each a row of `labels`, a channel and its pixels."""
        size, channels = provenance.size, len(provenance.frequencies_ghz)
        with staged(folder) as draft:
            draft.mkdir()
            _write_planes(draft / "pixels.npy", (len(labels), channels, size, size), planes)
            labels = labels.copy()
            labels["split"], gap = assign_splits(labels, partial(_read_rows, draft))
            np.save(draft / "labels.npy", labels)
            with (draft / "pixels.npy").open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
            digest.update(labels.tobytes() + repr(replace(provenance, name="", origin="")).encode())
            record = {"provenance": asdict(provenance), "gap_frames": gap}
            write_record(draft / RECORD, FORMAT, {**record, "fingerprint": digest.hexdigest()[:16]})
        return cls.open(folder)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | NDArray) -> Library:
        return replace(self, labels=self.labels[which], _rows=self._rows[which])

    @property
    def spins(self) -> NDArray:
        return self.labels["spin"]

    @property
    def rhighs(self) -> list[float]:
        return list(np.unique(self.labels["rhigh"]).tolist())

    def thinned(self, most: int) -> Library:
        """At most `most` of the frames, evenly spread."""
        return self[:: max(1, -(-len(self) // most))]

    def images(self) -> NDArray:
        """Read the selected frames, as float32 (frames, rows, columns, frequencies)."""
        images = np.stack(np.unstack(self._pixels[self._rows], axis=1), axis=-1)
        if advise := getattr(self._pixels.base, "madvise", None):
            advise(mmap.MADV_DONTNEED)  # or every page ever read stays resident
        return images

    def split(self, name: str) -> Library:
        if name not in SPLITS:
            raise KerrganError(f"the splits are {', '.join(SPLITS)}, not {name!r}")
        return self[self.labels["split"] == name]

    def with_rhigh(self, rhigh: float) -> Library:
        return self[self._matching("rhigh", "R_high", rhigh, 1e-6)]

    def with_spin(self, spin: float) -> Library:
        return self[self._matching("spin", "spin", spin, SPIN_ROUNDING)]

    def without_spin(self, spin: float | None) -> Library:
        if spin is None:
            return self
        rest = self[~self._matching("spin", "spin", spin, SPIN_ROUNDING)]
        if not len(rest):
            raise KerrganError(f"holding out spin {spin:g} leaves nothing to train on")
        return rest

    def _matching(self, label: str, title: str, value: float, tolerance: float) -> NDArray:
        distance = abs(self.labels[label] - value)
        if not distance.min(initial=np.inf) <= tolerance:
            found = ", ".join(f"{each:g}" for each in np.unique(self.labels[label]))
            raise KerrganError(
                f"the library {self.provenance.name} has no {title} {value:g}; it has {found}"
            )
        return distance == distance.min()


def even_places(count: int, most: int) -> NDArray:
    """At most `most` indices into `count` things, evenly spread from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _write_planes(
    path: Path, shape: tuple[int, ...], planes: Iterable[tuple[int, int, NDArray]]
) -> None:
    """Plain writes, unlike a writable map, keep memory flat and report a full disk."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        for row, channel, pixels in planes:
            data = pixels.astype("<f4").tobytes()
            file.seek(start + (row * shape[1] + channel) * len(data))
            file.write(data)


def _read_rows(folder: Path, rows: NDArray) -> NDArray:
    """Through a map of its own, whose pages are let go of on return."""
    return np.asarray(np.load(folder / "pixels.npy", mmap_mode="r")[rows])
