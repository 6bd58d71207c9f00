"""Whole jobs: claim a run's folder, train, and export."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kerrgan.errors import KerrganError
from kerrgan.evaluate.inception import fetch_weights
from kerrgan.library import catalogue, standin
from kerrgan.library.library import SIZE, Library, Provenance
from kerrgan.models import store
from kerrgan.models.recipe import CALIBRATED, Recipe, RegressorRecipe
from kerrgan.runtime import start_keras, uses_tensorflow
from kerrgan.train import devices
from kerrgan.train.run import Run

if TYPE_CHECKING:
    from kerrgan.train.loop import Task

_logger = logging.getLogger("kerrgan")


def run_job(out: Path, settings: dict[str, Any], task: Callable[[], Task], **notes: Any) -> Run:
    """Do whatever of the job is left. `task` is called only if there is training to do."""
    run = Run(out)
    if not devices.is_chief():
        if not run.model.exists():
            start_keras(devices.cluster)
            from kerrgan.train.loop import assist

            assist(task(), run)
        return run
    with run.claimed(settings, **notes):
        if run.model.exists():
            _logger.info(f"The run in {out} has already finished training")
        else:
            start_keras(devices.cluster)
            from kerrgan.train.loop import train

            train(task(), run)
        if not (run.export / "1").exists():
            _export(run)
    return run


def _export(run: Run) -> None:
    start_keras()
    if uses_tensorflow():
        from kerrgan.export.savedmodel import export

        _logger.info(f"Exported {export(store.load(run.model), run.export)}")
    else:
        _logger.info(f"To export, with TensorFlow: kerrgan export {run.folder} {run.export}")


def train_generator(
    library: Library,
    rhigh: float,
    recipe: Recipe,
    out: Path,
    hold_out_spin: float | None = None,
    init: str | None = None,
) -> Run:
    """The main job, for one R_high. The same call resumes it. `init` is a model to start from."""
    frames = _splittable(library.with_rhigh(rhigh).without_spin(hold_out_spin))
    if recipe.design == "progressive" and library.provenance.size != SIZE:
        raise KerrganError(
            f"the paper's networks draw {SIZE} pixels, not {library.provenance.size}"
        )
    saved, start = Run(out).settings_in_progress(), None
    if saved:
        recipe = recipe.continuing(saved.get("design"))
    elif init:
        start, card = init, store.describe(init, "image generator")["card"]
        recipe = recipe.continuing(card["design"])
        designs = recipe.design, *CALIBRATED.get(recipe.design, ())
        if card["design"] not in designs or tuple(card["widths"]) != recipe.widths:
            raise KerrganError(f"{init} has other networks than this preset, so it cannot start it")
    check_extractor(recipe.extractor)

    def task() -> Task:
        from kerrgan.train.images import ImageTask

        return ImageTask(frames, recipe, store.load(start) if start else None)

    chosen = {"rhigh": rhigh, "hold_out_spin": hold_out_spin, "data": library.fingerprint}
    chosen["init"] = init and store.identity(init, [saved.get("init", "")])
    return run_job(out, chosen | asdict(recipe), task, library=_note(library))


def train_estimator(
    library: Library,
    rhigh: float | None,
    recipe: RegressorRecipe,
    out: Path,
    generators: Sequence[str | Path] = (),
) -> Run:
    """A spin estimator for one R_high, or with None for all, whose value it then estimates too."""
    frames = _splittable(library if rhigh is None else library.with_rhigh(rhigh))
    if (count := len(np.unique(frames.spins))) < 3:
        raise KerrganError(
            f"an estimator needs three spins, to be calibrated on one that it has not seen; "
            f"the library {library.provenance.name} has {count}"
        )
    cards = [store.describe(model, "image generator")["card"] for model in generators]
    for model, card in zip(generators, cards, strict=True):
        if replace(Provenance.from_record(card["data"]), name="") != replace(
            library.provenance, name=""
        ):
            raise KerrganError(f"{model} learned from other data: {card['data']['origin']}")
    if cards and sorted(card["rhigh"] for card in cards) != frames.rhighs:
        wanted = ", ".join(f"{value:g}" for value in frames.rhighs)
        raise KerrganError(f"give one generator for each R_high: {wanted}")

    def task() -> Task:
        from kerrgan.train.estimator import EstimatorTask

        return EstimatorTask(frames, recipe, [store.load(model) for model in generators])

    recorded = Run(out).settings_in_progress().get("generators", [])
    chosen = {
        "rhigh": rhigh,
        "data": library.fingerprint,
        "generators": [store.identity(model, recorded) for model in generators],
    }
    return run_job(out, chosen | asdict(recipe), task, library=_note(library))


def check_extractor(extractor: str) -> None:
    if extractor == "inception":
        fetch_weights()


def library_of(model: str | Path, given: Library | None = None) -> Library:
    """The library that a model learned from: `given`, or the one that its run or card names."""
    data, run = store.describe(model)["card"]["data"], Run(Path(model))
    record = run.record() if run.started else None
    folder = record and Path(record["library"]["folder"])
    if data["name"] == standin.name(data["size"]) and data["origin"] == standin.ORIGIN:
        # Its last bits differ between processors, so its version stands for its fingerprint.
        return catalogue.open_named(data["name"]) if given is None else given
    if given is None and not (folder and folder.exists()):
        raise KerrganError(
            f"the library that {model} learned from is not here; give it with --data"
        )
    library = Library.open(Path(str(folder))) if given is None else given
    if record and library.fingerprint != record["settings"]["data"]:
        raise KerrganError(
            f"the library {library.provenance.name} no longer holds the frames that "
            f"{model} was trained on; give those with --data"
        )
    return library


def _splittable(frames: Library) -> Library:
    for rhigh in frames.rhighs:
        part = frames.with_rhigh(rhigh)
        if not (len(part.split("train")) and len(part.split("validation")) > 1):
            raise KerrganError(
                f"the frames of R_high {rhigh:g} miss the training or validation block of time "
                f"that the other values have; prepare it alone with --select rhigh={rhigh:g}"
            )
    return frames


def _note(library: Library) -> dict[str, Any]:
    return {**asdict(library.provenance), "folder": str(library.folder.absolute())}
