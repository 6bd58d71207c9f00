"""A researcher's files as the source of a library."""

import hashlib
import logging
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kerrgan.library.arrangement import Arrangement, arrange
from kerrgan.library.library import SIZE, Library, Provenance
from kerrgan.library.selection import Selection, distinct
from kerrgan.library.survey import Entry, reread, survey
from kerrgan.sky.discovery import discover
from kerrgan.sky.reading import Reader
from kerrgan.sky.report import Report
from kerrgan.sky.resample import regrid

_READING_VERSION = 1  # raise this when the same files would give another library


@dataclass(frozen=True)
class Files:
    path: Path  # a folder, a manifest or one file
    reader: Reader = field(default_factory=Reader)
    selection: Selection = field(default_factory=Selection)
    size: int = SIZE  # pixels along a side of the library

    def record(self) -> dict[str, Any]:
        return {**asdict(self), "path": os.path.abspath(self.path)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Files:
        reader, selection = Reader(**record["reader"]), Selection(**record["selection"])
        return cls(Path(record["path"]), reader, selection, record["size"])

    def stamp(self) -> str:
        """Changes whenever a file is added, removed or written, even if its date is put back."""
        report = Report()
        found = discover(self.path, report)
        digest = hashlib.sha256(repr((_READING_VERSION, report.problems)).encode())
        for file in [*found.manifests, *found.files]:
            if file.exists():
                stat = file.stat()
                state = str(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
                digest.update(repr(state).encode())
        return digest.hexdigest()[:16]

    def build(self, folder: Path, name: str) -> Library:
        report = Report()
        found, entries = survey(self.path, self.reader, report)
        entries = self.selection.apply(entries, report)
        arrangement = self.check(entries, report)
        report.conclude()

        def shared(label: str) -> Any:
            values = distinct(entries, label)
            return values[0] if len(values) == 1 else None

        fovs = {float(f"{side:.6g}") for entry in entries for side in entry.fov_uas}
        if len(fovs) > 1:
            span = f"{min(fovs):g} to {max(fovs):g} µas"
            logging.getLogger("kerrgan").warning(
                f"fields of view run from {span}; all are padded to the largest"
            )
        origins = (
            origin or f"images from {self.path.name}" for origin in distinct(entries, "origin")
        )
        provenance = Provenance(
            name=name,
            origin=" + ".join(origins),
            fov_uas=max(fovs),
            frequencies_ghz=arrangement.frequencies_ghz,
            inclination_deg=shared("inclination_deg"),
            flow=shared("flow"),
            blur_uas=shared("blur_uas"),
            size=self.size,
        )
        planes = (
            (row, channel, regrid(image.pixels, image.pixel_uas, self.size, provenance.fov_uas))
            for row, channel, image in reread(arrangement.frames, found, self.reader)
        )
        return Library.write(folder, provenance, arrangement.labels, planes)

    def check(self, entries: list[Entry], report: Report) -> Arrangement:
        """Report whatever would keep these images from being one library."""
        before = len(report.problems)
        self.selection.check_pooling(entries, report)
        # Images that are not to be pooled would all look like duplicates of each other.
        return arrange(entries if len(report.problems) == before else [], report)
