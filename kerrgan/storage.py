"""Writing to disk so that a crash or a second process loses nothing."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kerrgan.errors import KerrganError

STAGING_PREFIX = ".partial-"


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write a file or folder at, which becomes `target` only once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=target.parent) as stage:
        draft = Path(stage, target.name)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        elif target.is_dir():
            target.rename(Path(stage, f"{target.name}.replaced"))
        draft.replace(target)


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise KerrganError(f"{path} exists; pass --overwrite to replace it")


def sweep(folder: Path) -> None:
    """Remove the drafts that a killed process left. Hold the folder's lock."""
    for stage in folder.glob(f"{STAGING_PREFIX}*"):
        shutil.rmtree(stage)


@contextmanager
def exclusive(folder: Path, wait: bool = False) -> Iterator[None]:
    """Keep other processes out of `folder`. The lock dies with the process that holds it."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1 if wait else 0)
    except Timeout:
        if not wait:
            raise KerrganError(f"another process is using {folder}") from None
        logging.getLogger("kerrgan").warning(f"waiting for another process to finish with {folder}")
        lock.acquire()
    try:
        sweep(folder)
        yield
    finally:
        lock.release()


def write_record(path: Path, version: int, record: Mapping[str, Any]) -> None:
    """Write JSON that carries its format's version."""
    with staged(path) as draft:
        text = json.dumps({"format": version, **record}, indent=2, ensure_ascii=False)
        draft.write_text(text + "\n", encoding="utf-8")


def read_record(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_record` wrote, refusing a format that this release does not know."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        found = record.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise KerrganError(f"{path} is damaged: {error}") from None
    if found != version:
        raise KerrganError(f"{path} has format {found}, not {version}: upgrade kerrgan to read it")
    return record
