"""The loop that trains any model: it logs, reviews, checkpoints, resumes and picks the best."""

import io
import logging
import math
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tqdm import tqdm

from kerrgan.errors import KerrganError, StoppedError
from kerrgan.models.store import save_model
from kerrgan.models.trainable import Trainable
from kerrgan.storage import staged
from kerrgan.train.board import Board
from kerrgan.train.devices import Devices
from kerrgan.train.run import Progress, Run

_CHECKPOINT_SECONDS = 60
_LOG_EVERY = 20
_PICTURES = 8
_logger = logging.getLogger("kerrgan")


class Task(ABC):
    """What the loop needs to know. A step's batch must depend on nothing but the step."""

    model: Trainable
    product: Any  # the part of the model that users get, which `kerrgan.models.store` can save
    steps: int
    score_name: str
    reviews = 16
    first_review = 0  # the step after which the product can be judged
    devices = Devices()

    @abstractmethod
    def begin_step(self, step: int) -> tuple[NDArray, NDArray]:
        """Ready the model for a step, and give its batch."""

    @abstractmethod
    def score(self) -> float:
        """The product's distance from the validation data."""

    @abstractmethod
    def picture(self) -> Figure:
        """What the product now makes, beside the truth."""

    def step_costs(self) -> NDArray:
        """How long each step takes, in any unit."""
        return np.ones(self.steps)

    def refresh(self) -> None:  # noqa: B027
        """Bring the product up to date, if it does not share the model's weights."""

    def finish(self) -> None:  # noqa: B027
        """Complete the product, once it holds the best snapshot."""


def train(task: Task, run: Run) -> None:
    """Train to the end, and write the best snapshot as the run's model. Claim the run first."""
    progress = _resume(task, run)
    with closing(Board(run.folder / "logs", progress.step)) as board:
        _take_steps(task, run, progress, board)

    task.product.set_weights(progress.best)
    step, score = min(progress.scores, key=lambda pair: pair[1])
    _logger.info(f"Best snapshot: step {step:.0f} of {task.steps}, validation score {score:.4g}")
    task.finish()
    _draw(task, run)
    _plot_selection(progress, task.score_name, run)
    save_model(run.model, task.product)


def assist(task: Task, run: Run) -> None:
    """Take the same steps as the chief, on another host, and write nothing."""
    for step in range(_resume(task, run).step, task.steps):
        task.devices.step(task.model, *task.begin_step(step))


def _resume(task: Task, run: Run) -> Progress:
    progress = run.restore()
    if progress.step:
        _logger.info(f"Resuming at step {progress.step} of {task.steps}")
        for variable, value in zip(_variables(task), progress.state, strict=True):
            variable.assign(value)
    return progress


def _take_steps(task: Task, run: Run, progress: Progress, board: Board) -> None:
    costs, saved_at = task.step_costs(), time.monotonic()
    reviews = _evenly(task.reviews, task.first_review, task.steps)
    pictures = _evenly(_PICTURES, 0, task.steps)
    with _progress_bar(costs, progress.step) as bar, _deferred_signals() as signals:
        while progress.step < task.steps:
            logs = task.devices.step(task.model, *task.begin_step(progress.step))
            _check_finite(list(logs.values()), progress.step, run)
            bar.update(costs[progress.step])
            progress.step += 1
            if progress.step % _LOG_EVERY == 0 or progress.step in reviews:
                board.scalars(progress.step, {f"loss/{name}": v for name, v in logs.items()})
            if progress.step in reviews | pictures:
                task.refresh()
            if progress.step in reviews:
                _review(task, run, progress, board)
            if progress.step in pictures:
                board.image(progress.step, "samples", _draw(task, run))
            due = time.monotonic() - saved_at > _CHECKPOINT_SECONDS
            if due or signals or progress.step in (1, task.steps):
                progress.state = [variable.numpy() for variable in _variables(task)]
                _check_finite(progress.state, progress.step, run)
                run.save(progress)
                saved_at = time.monotonic()
            if signals:
                raise StoppedError(signals[0], progress.step)


def _review(task: Task, run: Run, progress: Progress, board: Board) -> None:
    _check_finite(task.product.get_weights(), progress.step, run)
    score = task.score()
    _check_finite([score], progress.step, run)
    board.scalars(progress.step, {"validation/score": score})
    if all(score < earlier for _, earlier in progress.scores):
        progress.best = task.product.get_weights()
    progress.scores.append((progress.step, score))


def _evenly(count: int, start: int, stop: int) -> set[int]:
    """Fewer in a run so short that they would take longer than its steps."""
    count = min(count, math.ceil((stop - start) / _LOG_EVERY))
    return {start + math.ceil((stop - start) * i / count) for i in range(1, count + 1)}


def _variables(task: Task) -> list[Any]:
    return [*task.model.weights, *task.model.optimizer.variables]


def _check_finite(values: list[Any], step: int, run: Run) -> None:
    if not all(np.isfinite(value).all() for value in values):
        raise KerrganError(
            f"training diverged at step {step}: a loss or a weight is not finite. "
            f"The last good checkpoint is kept in {run.folder}"
        )


def _draw(task: Task, run: Run) -> bytes:
    png = io.BytesIO()
    task.picture().savefig(png, format="png")
    with staged(run.folder / "samples.png") as draft:
        draft.write_bytes(png.getvalue())
    return png.getvalue()


def _plot_selection(progress: Progress, name: str, run: Run) -> None:
    figure = Figure((5, 3.2), layout="constrained")
    axes = figure.add_subplot(
        xlabel="step", ylabel="validation score (lower is better)", title=name
    )
    axes.plot(*zip(*progress.scores, strict=True), marker=".")
    axes.plot(*min(progress.scores, key=lambda pair: pair[1]), "o", label="chosen")
    axes.legend()
    with staged(run.folder / "selection.png") as draft:
        figure.savefig(draft)


def _progress_bar(costs: NDArray, step: int) -> tqdm:
    layout = "Training {percentage:3.0f}% |{bar:30}| {elapsed} gone, {remaining} left"
    seconds = 0.1 if sys.stderr.isatty() else 30  # keep a log file short
    return tqdm(
        total=costs.sum() * (1 + 1e-9),
        initial=costs[:step].sum(),
        bar_format=layout,
        smoothing=0.02,
        mininterval=seconds,
        maxinterval=30,
    )


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM, so that the step can end and be saved. A second acts at once."""
    received: list[int] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, before[number])

    before: dict[int, Any] = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
