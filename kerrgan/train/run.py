"""A run's folder: its settings, and checkpoints that it can resume from exactly."""

import json
import logging
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kerrgan
from kerrgan.errors import KerrganError
from kerrgan.models.weights import load_arrays, save_arrays
from kerrgan.storage import exclusive, read_record, write_record

FORMAT = 1


@dataclass
class Progress:
    """Everything that a run needs to go on. It is saved as one file, so its parts always agree."""

    step: int = 0
    state: list[NDArray] = field(default_factory=list)  # of the model and its optimizers
    best: list[NDArray] = field(default_factory=list)  # the weights of the best snapshot so far
    scores: list[tuple[float, float]] = field(default_factory=list)  # (step, score)


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def export(self) -> Path:
        return self.folder / "export"

    @property
    def started(self) -> bool:
        return (self.folder / "run.json").is_file()

    def record(self) -> dict[str, Any]:
        if not self.started:
            raise KerrganError(f"{self.folder} is not a run folder: it has no run.json")
        return read_record(self.folder / "run.json", FORMAT)

    def settings_in_progress(self) -> dict[str, Any]:
        """Empty until the run has work to lose. A run.json that is not ours is an error."""
        record = self.record() if self.started else {}
        begun = record and (self._checkpoints() or self.model.exists())
        return dict(record["settings"]) if begun else {}

    @contextmanager
    def claimed(self, settings: dict[str, Any], **notes: Any) -> Iterator[None]:
        """Hold the folder for a run with these settings: a new one, or the same one again.

        Another run gives way only if it was stopped before it had any work to lose.
        """
        if self.folder.is_file():
            raise KerrganError(f"{self.folder} is a file; choose another --out")
        if not self.started and any(self.folder.glob("[!.]*")):
            raise KerrganError(f"{self.folder} holds other files; choose another --out")
        with exclusive(self.folder):
            if self.settings_in_progress():
                self._check_same(json.loads(json.dumps(settings)))
            else:
                record = {"settings": settings, **notes, "versions": _versions()}
                write_record(self.folder / "run.json", FORMAT, record)
            yield

    def save(self, progress: Progress) -> None:
        """The checkpoint before is kept, in case this one is ever damaged."""
        counters = [np.array(FORMAT), np.array(progress.step), np.array(progress.scores)]
        groups = {"counters": counters, "state": progress.state, "best": progress.best}
        save_arrays(self.folder / f"checkpoint-{progress.step:09d}.npz", groups)
        earlier = [path for path in self._checkpoints() if int(path.stem[-9:]) < progress.step]
        for path in earlier[1:]:
            path.unlink()

    def restore(self) -> Progress:
        checkpoints = self._checkpoints()
        for path in checkpoints:
            try:
                groups = load_arrays(path)
            except KerrganError as error:
                logging.getLogger("kerrgan").warning(f"{error}; going back to the one before")
                continue
            version, step, scores = groups["counters"]
            if version != FORMAT:
                raise KerrganError(f"{path} has format {version}: upgrade kerrgan to resume it")
            best = groups.get("best", [])
            return Progress(int(step), groups["state"], best, list(map(tuple, scores.tolist())))
        if checkpoints:
            raise KerrganError(
                f"every checkpoint in {self.folder} is damaged; delete them to restart"
            )
        return Progress()

    def _checkpoints(self) -> list[Path]:
        return sorted(self.folder.glob(f"checkpoint-{'[0-9]' * 9}.npz"), reverse=True)

    def _check_same(self, settings: dict[str, Any]) -> None:
        saved = self.record()["settings"]
        changes = [
            f"{name} is {saved.get(name)}, not {settings.get(name)}"
            for name in {**saved, **settings}
            if saved.get(name) != settings.get(name)
        ]
        if changes:
            raise KerrganError(
                f"{self.folder} holds another run, whose {'; '.join(changes[:3])}. "
                "Choose another --out, or delete it"
            )


def _versions() -> dict[str, str]:
    versions = {"kerrgan": kerrgan.__version__, "python": platform.python_version()}
    for package in ("keras", "tensorflow", "jax", "numpy"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
