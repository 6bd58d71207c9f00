"""Finding the image files that a path stands for."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import Facts
from kerrgan.sky.formats.plane import MAX_IMAGES
from kerrgan.sky.manifest import SUFFIXES, NotAManifestError, read_manifest
from kerrgan.sky.report import Report

_JUNK = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass
class Discovery:
    files: dict[Path, Facts | None] = field(default_factory=dict)  # with any manifest's labels
    manifests: list[Path] = field(default_factory=list)


def discover(path: Path, report: Report) -> Discovery:
    """A file, the files that a manifest lists, or all below a folder with its manifests applied."""
    if not path.exists():
        raise KerrganError(f"there is no file or folder {path}")
    found = Discovery()
    for file in _walk(path, report) if path.is_dir() else [path]:
        file = _normal(file)
        if file.suffix.lower() in SUFFIXES:
            _add_manifest(file, found, report, optional=path.is_dir())
        else:
            found.files.setdefault(file, None)
    return found


def _normal(path: Path) -> Path:
    """Links stay unresolved, since their names may carry the labels."""
    return Path(os.path.abspath(path))


def _walk(root: Path, report: Report) -> list[Path]:
    files: list[Path] = []
    visited = set()

    def unreadable(error: OSError) -> None:
        report.problem(error.filename, str(error.strerror))

    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(filter(_is_visible, subfolders))
        files += [Path(folder, name) for name in sorted(filter(_is_visible, names))]
        if len(files) > MAX_IMAGES:
            raise KerrganError(f"{root} holds more than {MAX_IMAGES} files, which is the limit")
    return files


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _JUNK


def _add_manifest(path: Path, found: Discovery, report: Report, optional: bool) -> None:
    try:
        manifest = read_manifest(path)
    except (KerrganError, OSError) as error:
        if optional and isinstance(error, NotAManifestError):
            report.note("skipped, as neither an image nor a manifest", path)
        else:
            report.problem(path, str(error))
        return
    found.manifests.append(path)
    for problem in manifest.problems:
        report.problem(path, problem)
    if manifest.unused_columns:
        report.note(f"columns not used: {', '.join(manifest.unused_columns)}", path)
    for file, facts in manifest.rows.items():
        if found.files.get(_normal(file)) not in (None, facts):
            report.problem(file, "two manifests give it different labels; pass one as the path")
        found.files[_normal(file)] = facts
