"""Manifests: tables that list image files with their labels, as a spreadsheet saves them."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import Facts, fact_name, parse_facts, squash

SUFFIXES = (".csv", ".tsv")
_FILE_COLUMNS = ("file", "filename", "filepath", "path", "id")  # in order of preference
_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-"}
_LINES_ABOVE_HEADER = 50


class NotAManifestError(KerrganError):
    """A table that lists no files."""


@dataclass
class Manifest:
    rows: dict[Path, Facts] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)


def read_manifest(path: Path) -> Manifest:
    try:
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError:
        raise KerrganError("it is not UTF-8 text; save it as 'CSV UTF-8'") from None
    start, delimiter, header = _find_header(lines)
    squashed = [squash(title) for title in header]
    file_title = next(title for title in _FILE_COLUMNS if title in squashed)
    file_column = squashed.index(file_title)
    columns = {i: name for i, title in enumerate(header) if (name := fact_name(title))}
    if len(set(columns.values())) < len(columns):
        raise KerrganError(f"two columns give the same label: {', '.join(header)}")

    manifest = Manifest()
    manifest.unused_columns = [
        title for i, title in enumerate(header) if title and i != file_column and i not in columns
    ]
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells[0].startswith("#") or cells == header:
            continue
        try:
            if any(cells[len(header) :]):
                raise KerrganError(f"it has {len(cells)} cells under {len(header)} columns")
            cells += [""] * (len(header) - len(cells))
            raw = {n: cells[i] for i, n in columns.items() if cells[i].casefold() not in _MISSING}
            file, facts = _locate(path.parent, cells[file_column], file_title), parse_facts(raw)
            # The authors' index lists a file once for each rotation that it is to be shown in.
            known = manifest.rows.setdefault(file, facts)
            if known is not facts and (known != facts or "rotation" not in squashed):
                raise KerrganError(f"{cells[file_column]} is listed twice")
        except KerrganError as error:
            manifest.problems.append(f"line {start + 1 + reader.line_num}: {error}")
    return manifest


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The line that names a column of files and the most labels, with its delimiter."""
    candidates = []
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for delimiter in ",;\t| ":
            cells = next(csv.reader([line.lstrip("#")], delimiter=delimiter, skipinitialspace=True))
            titles = [cell.strip() for cell in cells]
            labels = sum(fact_name(title) is not None for title in titles)
            if any(squash(t) in _FILE_COLUMNS for t in titles) and (labels or delimiter != " "):
                candidates.append(
                    (labels, delimiter != " ", len(titles), -number, delimiter, titles)
                )
    if not candidates:
        raise NotAManifestError("it has no column headed 'file'")
    *_, negated, delimiter, titles = max(candidates)
    return -negated, delimiter, titles


def _locate(folder: Path, name: str, column: str) -> Path:
    if not name:
        raise KerrganError("it names no file")
    file = folder / Path(name.replace("\\", "/")).expanduser()
    if column == "id" and not file.is_file():
        file = file.with_name(f"{file.name}_blur000.npy")  # the authors' index leaves this off
    if not file.is_file():
        raise KerrganError(f"there is no file {file}")
    return file
