"""Training a spin estimator, and calibrating it on spins that it was not trained on."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from keras import ops
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kerrgan.library import fresh
from kerrgan.library.library import Library
from kerrgan.models.estimator import LEVEL, EstimatorCard, SpinEstimator
from kerrgan.models.generator import ImageGenerator
from kerrgan.models.recipe import RegressorRecipe
from kerrgan.train.loop import Task
from kerrgan.train.pools import Pool, continuous_spins
from kerrgan.train.regressor import Fit

_FRAMES = 200  # the most that any one measurement here uses
_FRESH_FRAMES = 24


class EstimatorTask(Task):
    reviews, score_name = 4, "mean squared error"

    def __init__(
        self, frames: Library, recipe: RegressorRecipe, generators: Sequence[ImageGenerator] = ()
    ) -> None:
        self.frames, self.recipe, self.steps = frames, recipe, recipe.steps
        training, makers = frames.split("train"), {g.card.rhigh: g.generate for g in generators}
        spins, stirred = continuous_spins(training), recipe.setting.stirs
        made = Pool.generated(makers, spins, recipe.seed, stirred) if makers else None
        self.fit = Fit(training, recipe, Pool.real(training), made)
        self.model, self.product = self.fit.model, _estimator(self.fit, training)
        self.validation = frames.split("validation").thinned(_FRAMES)

    def begin_step(self, step: int) -> tuple[NDArray, NDArray]:
        return self.fit.batch(step)

    def score(self) -> float:
        truth = Pool.real(self.validation).labels()[:, : self.fit.outputs]
        return float(np.mean((self.fit.predict(self.validation) - truth) ** 2))

    def picture(self) -> Figure:
        figure = Figure((4.5, 4.5), layout="constrained")
        axes = figure.add_subplot(xlabel="true spin", ylabel="estimate", title="Validation frames")
        axes.plot([-1, 1], [-1, 1], color="0.7")
        axes.plot(self.validation.spins, self.fit.predict(self.validation)[:, 0], ".", alpha=0.5)
        figure.supxlabel(self.frames.provenance.origin, fontsize=7, parse_math=False)
        return figure

    def finish(self) -> None:
        estimator, familiar = self.product, self.frames[self.frames.labels["split"] != "test"]
        familiar = familiar.thinned(_FRAMES)
        plain = ops.convert_to_numpy(self.fit.observation.blurred(familiar.images()))
        estimator.learn_familiar(estimator.read_all([plain, *self.fit.observed(familiar)])[1])

        method, judged, calibration, test = self._unseen_spins()
        misses = abs(self._errors(judged, calibration))
        share = min(LEVEL * (1 + 1 / len(misses)), 1)  # as split conformal prediction asks
        estimator.half_widths.assign(half_widths := np.quantile(misses, share, axis=0))
        errors = self._errors(judged, test)
        record = {"method": method, "level": LEVEL, "test_frames": len(errors)}
        for label, column, half_width in zip(
            estimator.card.labels, errors.T, half_widths, strict=True
        ):
            coverage, rmse = np.mean(abs(column) <= half_width), np.sqrt(np.mean(column**2))
            record[label] = {
                "half_width": float(half_width),
                "coverage": float(coverage),
                "rmse": float(rmse),
            }
            logging.getLogger("kerrgan").info(
                f"{label}: the {LEVEL:.0%} interval is ±{half_width:.3f}"
                f"{' dex' * (label != 'spin')}; it holds {coverage:.0%} of {len(errors)} test "
                f"frames, whose RMSE is {rmse:.3f} ({method})"
            )
        estimator.card = replace(estimator.card, calibration=record)

    def _unseen_spins(self) -> tuple[str, SpinEstimator, Library, Library]:
        """A way to see errors at new spins: its name, whose errors, and two sets of frames."""
        spins = np.unique(self.frames.spins)
        if fresh.can_render(self.frames):
            gaps = list(pairwise(spins))[:: -(-len(spins) // 5)]
            thirds = [a + (b - a) * share for a, b in gaps for share in (1 / 3, 2 / 3)]
            calibration = fresh.render(
                self.frames, thirds, _FRESH_FRAMES // 2, fresh.CALIBRATION_SEED
            )
            test = fresh.render(self.frames, np.mean(gaps, axis=1), _FRESH_FRAMES)
            return "fresh renders between the library's spins", self.product, calibration, test

        # Generators have seen every spin, so the twin gets real frames alone. With that, and gaps
        # twice as wide, it does worse than the estimator will: the interval errs on the wide side.
        logging.getLogger("kerrgan").info("Training a twin without every other spin, to calibrate")
        left_out = np.isin(self.frames.spins, spins[1:-1:2])
        kept, unseen = self.frames[~left_out].split("train"), self.frames[left_out]
        twin = _estimator(Fit(kept, self.recipe, Pool.real(kept)).run(), kept)
        return (
            "a twin trained without every other spin",
            twin,
            unseen.split("train"),
            unseen.split("test"),
        )

    def _errors(self, estimator: SpinEstimator, frames: Library) -> NDArray:
        frames = frames.thinned(_FRAMES)
        answers = estimator.read_all(self.fit.observed(frames))[0]
        return answers - Pool.real(frames).labels()[:, : answers.shape[1]]


def _estimator(fit: Fit, training: Library) -> SpinEstimator:
    data = training.provenance
    data = replace(data, blur_uas=float(np.hypot(data.blur_uas or 0, fit.recipe.setting.blur_uas)))
    spins = tuple(np.unique(training.spins).tolist())
    return SpinEstimator(EstimatorCard(data, tuple(training.rhighs), spins, {}), fit.network)
