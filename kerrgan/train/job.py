"""A whole job: claim a run's folder, train, and export."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerrgan.errors import KerrganError
from kerrgan.library.library import Library
from kerrgan.models import store
from kerrgan.models.recipe import Recipe
from kerrgan.runtime import start_keras, uses_tensorflow
from kerrgan.train.run import Run

if TYPE_CHECKING:
    from kerrgan.train.loop import Task

_logger = logging.getLogger("kerrgan")


def run_job(out: Path, settings: dict[str, Any], task: Callable[[], "Task"], **notes: Any) -> Run:
    """Do whatever of the job is left. `task` is called only if there is training to do."""
    run = Run(out)
    with run.claimed(settings, **notes):
        start_keras()
        if run.model.exists():
            _logger.info(f"The run in {out} has already finished training")
        else:
            from kerrgan.train.loop import train

            train(task(), run)
        if not uses_tensorflow():
            _logger.info(f"To export, with TensorFlow: kerrgan export {out} {run.export}")
        elif not (run.export / "1").exists():
            from kerrgan.export.savedmodel import export

            _logger.info(f"Exported {export(store.load(run.model), run.export)}")
    return run


def train_generator(
    library: Library, rhigh: float, recipe: Recipe, out: Path, hold_out_spin: float | None = None
) -> Run:
    """The main job, for one R_high. The same call resumes it."""
    frames = library.with_rhigh(rhigh).without_spin(hold_out_spin)
    if not (len(frames.split("train")) and len(frames.split("validation")) > 1):
        raise KerrganError(
            f"the frames of R_high {rhigh:g} miss the training or validation block of time "
            f"that they share with the other values; prepare it alone with --select rhigh={rhigh:g}"
        )

    def task() -> "Task":
        from kerrgan.train.images import ImageTask

        return ImageTask(frames, recipe)

    chosen = {"rhigh": rhigh, "hold_out_spin": hold_out_spin, "data": library.fingerprint}
    return run_job(out, chosen | asdict(recipe), task, library=library_note(library))


def library_note(library: Library) -> dict[str, Any]:
    return {**asdict(library.provenance), "folder": str(library.folder.absolute())}


def library_of(run: Run, given: Library | None = None) -> Library:
    """The library that a run learned from: `given`, or the one at the place that it recorded."""
    record = run.record()
    folder = Path(record["library"]["folder"])
    if given is None and not folder.exists():
        raise KerrganError(f"the run's library is no longer at {folder}; give it with --data")
    library = Library.open(folder) if given is None else given
    if library.fingerprint != record["settings"]["data"]:
        raise KerrganError(
            f"the library {library.provenance.name} no longer holds the frames that "
            f"{run.folder} was trained on; give those with --data"
        )
    return library
