"""Training a CPGAN on a library: its batches, its validation score and its pictures."""

import logging
import time
from functools import cached_property

import numpy as np
from keras import ops
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kerrgan.evaluate.selection import SELECTORS
from kerrgan.library.library import Library
from kerrgan.models.cpgan import CPGAN
from kerrgan.models.generator import Card, ImageGenerator
from kerrgan.models.recipe import CALIBRATED, Recipe
from kerrgan.runtime import has_accelerator
from kerrgan.sky.resample import rotate
from kerrgan.sky.sheet import draw_sheet
from kerrgan.train.batches import EncodedFrames, batch_rows, fitting_sample
from kerrgan.train.calibration import calibrated
from kerrgan.train.devices import devices_for
from kerrgan.train.loop import Task

_PICTURED_SPINS, _PICTURED_REAL, _PICTURED_GENERATED = 5, 2, 4


class ImageTask(Task):
    """`frames` are those of one R_high. Their test split is never read."""

    reviews = 8

    def __init__(self, frames: Library, recipe: Recipe, init: ImageGenerator | None = None) -> None:
        self.recipe, self.frames = recipe, frames.split("train")
        card = Card(
            design=recipe.design,
            widths=recipe.widths,
            data=frames.provenance,
            rhigh=float(frames.labels["rhigh"][0]),
            spins=tuple(np.unique(self.frames.spins).tolist()),
            orientations_deg=recipe.orientations_deg,
        )
        encoding = card.networks().encoding()
        sample = fitting_sample(self.frames)
        encoding.fit(sample.images(), sample.spins, card.data)

        # The product has a network of its own, which stays on this host's first device.
        self.product = ImageGenerator.blank(card, encoding)
        self.devices = devices_for(recipe.batch)
        with self.devices.scope():
            self.model = CPGAN(card.networks(), encoding, recipe)
        if init:
            self.model.start_from(init.network)
        self.steps = self.model.steps
        # Early snapshots are grainy, and the statistics can take grain for fine structure.
        grown = self.steps * (self.model.phases - 1) // self.model.phases
        self.first_review = max(grown, self.steps // 2)
        self.selector = SELECTORS[recipe.extractor](frames, recipe.orientations_deg)
        self.score_name = self.selector.name

    @cached_property
    def encoded(self) -> EncodedFrames:
        """Made on first use, by when a resumed run has its own encoding's constants back."""
        return EncodedFrames(self.frames, self.product.encoding)

    def begin_step(self, step: int) -> tuple[NDArray, NDArray]:
        self.model.grow(step)
        recipe, count = self.recipe, len(self.frames)
        views = len(recipe.orientations_deg)
        shown = batch_rows(step, recipe.images_per_step, count * views, recipe.seed)
        rows, angles = shown % count, np.take(recipe.orientations_deg, shown // count)
        batch = [rotate(x, a, (0, 1)) for x, a in zip(self.encoded[rows], angles, strict=True)]
        return np.array(batch), self.frames.spins[rows].astype(np.float32)

    def refresh(self) -> None:
        self.product.network.set_weights(self.model.average.get_weights())

    def score(self) -> float:
        return self.selector.score(self.product.generate)

    def finish(self) -> None:
        if self.recipe.design in CALIBRATED:
            self.product = calibrated(self.product, self.frames)

    def picture(self) -> Figure:
        card = self.product.card
        chosen = np.linspace(0, len(card.spins) - 1, _PICTURED_SPINS).round().astype(int)
        panels, titles = [], []
        for row, spin in enumerate(np.take(card.spins, chosen)):
            movie = self.frames.with_spin(spin)
            spread = np.arange(row, _PICTURED_REAL * _PICTURED_SPINS, _PICTURED_SPINS)
            panels += [movie[spread * len(movie) // (_PICTURED_REAL * _PICTURED_SPINS)].images()]
            panels += [self._preview(spin, seed=row)]
            titles += [f"training frame, a = {spin:+.2f}"] * _PICTURED_REAL
            titles += [f"generated, a = {spin:+.2f}"] * _PICTURED_GENERATED
        caption = f"R_high {card.rhigh:g}, {card.data.frequencies_ghz[0]:g} GHz. {card.data.origin}"
        columns = _PICTURED_REAL + _PICTURED_GENERATED
        return draw_sheet(
            np.concatenate(panels)[..., 0], titles, card.data.fov_uas, caption, columns
        )

    def step_costs(self) -> NDArray:
        """Seconds, estimated from a forward pass at each level of growth."""
        gan = self.model
        if gan.phases == 1:
            return super().step_costs()
        seconds = np.array([self._step_seconds(level) for level in range(gan.generator.levels)])
        costs = seconds[[(gan.phase_at(step) + 1) // 2 for step in range(self.steps)]]
        if not has_accelerator():
            logging.getLogger("kerrgan").info(
                f"There is no GPU. On this CPU the {self.steps:,} steps will take about "
                f"{_duration(costs.sum())}, plus a few minutes to compile the {gan.phases} phases"
            )
        return costs

    def _step_seconds(self, level: int) -> float:
        gan, recipe = self.model, self.recipe
        z = np.zeros((recipe.batch, gan.generator.latent_size), np.float32)
        for _ in range(2):  # the first pass sets up its kernels
            start = time.perf_counter()
            images = ops.convert_to_numpy(gan.generator(z, z[:, 0], level=level))
            middle = time.perf_counter()
            ops.convert_to_numpy(gan.critic(images, z[:, 0], level=level))
            generator, critic = middle - start, time.perf_counter() - middle
        # A backward pass costs two forward ones, and the penalty goes through both twice.
        critic_step = generator + 6 * critic * (1 + 1 / recipe.penalty_stride)
        return recipe.critic_steps * critic_step + 3 * generator + 2 * critic

    def _preview(self, spin: float, seed: int) -> NDArray:
        """Generated frames at whatever resolution has been reached."""
        gan = self.model
        if gan.level == gan.generator.levels - 1:
            return self.product.generate(spin, _PICTURED_GENERATED, seed)
        spins = np.full(_PICTURED_GENERATED, spin, np.float32)
        z = self.product.latents(np.array([seed, 0]), np.arange(_PICTURED_GENERATED))
        small = gan.encoding.decode(self.product.network(z, spins, level=gan.level), spins)
        factor = gan.encoding.size // small.shape[1]
        return ops.convert_to_numpy(small).repeat(factor, axis=1).repeat(factor, axis=2)


def _duration(seconds: float) -> str:
    for unit, length in [("days", 86400), ("hours", 3600), ("minutes", 60)]:
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} seconds"
