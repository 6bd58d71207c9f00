"""The libraries on this machine, by name, each rebuilt when its source changes."""

import json
import logging
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from kerrgan.errors import KerrganError
from kerrgan.library import standin
from kerrgan.library.files import Files
from kerrgan.library.library import RECORD, SIZES, Library
from kerrgan.sky.names import stem
from kerrgan.storage import exclusive, read_record, write_record

FORMAT = 1
_STANDINS = {standin.name(size): standin.StandIn(size=size) for size in SIZES}
_logger = logging.getLogger("kerrgan")


def home() -> Path:
    return Path(os.environ.get("KERRGAN_HOME") or "~/.cache/kerrgan").expanduser()


def names() -> list[str]:
    return sorted({standin.NAME, *(file.parent.name for file in home().glob("*/source.json"))})


def default_name() -> str:
    """The library that `kerrgan prepare` last ran on, or else the stand-in."""
    path = home() / "default.json"
    return str(read_record(path, FORMAT)["name"]) if path.exists() else standin.NAME


def set_default(name: str) -> None:
    write_record(home() / "default.json", FORMAT, {"name": name})


def is_prepared(path: Path) -> bool:
    """Whether `path` is a library's folder or name, as against files still to be read."""
    return (path / RECORD).is_file() if path.exists() else _bare(path) in names()


def open_library(data: Files | Path | str | None = None) -> Library:
    """A library from files, from a prepared folder or by its name. None means the default."""
    if data is None:
        return open_named(default_name())
    files = data if isinstance(data, Files) else Files(Path(data).expanduser())
    if not is_prepared(files.path):
        return refresh(home() / _name_for(files), files)
    if files != Files(files.path):
        raise KerrganError(f"{files.path} is a prepared library; options for reading do not apply")
    return Library.open(files.path) if files.path.exists() else open_named(_bare(files.path))


def register(library: Library) -> str:
    """The library's name here. One that was prepared elsewhere is given a name."""
    if library.folder.parent.parent == home():
        return library.folder.parent.name
    files = Files(library.folder)
    name = _name_for(files)
    write_record(home() / name / "source.json", FORMAT, {"source": _source(files), "stamp": None})
    return name


def open_named(name: str) -> Library:
    if name in _STANDINS:
        return refresh(home() / name, _STANDINS[name])
    if name not in names():
        raise KerrganError(f"there is no library {name!r}; there are {', '.join(names())}")
    files = Files.from_record(_record(home() / name)["source"])
    if (files.path / RECORD).is_file():
        return Library.open(files.path)
    if not files.path.exists():
        _logger.warning(f"{files.path} is gone; using the library {name} that was prepared from it")
        return Library.open(home() / name / "frames")
    return refresh(home() / name, files)


def refresh(folder: Path, source: Files | standin.StandIn) -> Library:
    """The library kept in `folder`, built first unless it is up to date."""
    name, record = folder.name, {"source": _source(source), "stamp": source.stamp()}
    with exclusive(folder, wait=True):
        known = _record(folder)
        if known and known["source"] != record["source"] and isinstance(source, Files):
            raise KerrganError(f"another process just took the name {name}; run this again")
        if known == record:
            with suppress(KerrganError, FileNotFoundError):  # a damaged cache is simply rebuilt
                return Library.open(folder / "frames")
        library = source.build(folder / "frames", name)
        write_record(folder / "source.json", FORMAT, record)
        return library


def _name_for(files: Files) -> str:
    """The source's own name, numbered if other files, or other options, already have that."""
    base = stem(files.path) if files.path.is_file() else files.path.resolve().name
    base = re.sub(r"[^a-z0-9]+", "_", base.lower()).strip("_")[:60] or "library"
    candidates = (base if n == 1 else f"{base}_{n}" for n in count(1))
    return next(
        name
        for name in candidates
        if name not in _STANDINS and _record(home() / name).get("source") in (None, _source(files))
    )


def _bare(name: Path) -> str:
    return name.as_posix().removeprefix("eht_grmhd/")


def _source(source: Files | standin.StandIn) -> Any:
    return json.loads(json.dumps(source.record()))  # as it will read back


def _record(folder: Path) -> dict[str, Any]:
    path = folder / "source.json"
    return read_record(path, FORMAT) if path.exists() else {}
