"""Fitting the Table 6 network to pools of images."""

from collections.abc import Iterator
from dataclasses import replace

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.library.library import Library
from kerrgan.models.observation import Observation
from kerrgan.models.recipe import RegressorRecipe
from kerrgan.models.regressor import Regressor, RegressorNetwork
from kerrgan.train.pools import Pool

_ADAPTED_FRAMES = 256
_CHUNK = 64
_TEST_SEED = 2**31 - 1


class Fit:
    """A new regressor for `frames`, with the batches that train it."""

    def __init__(
        self, frames: Library, recipe: RegressorRecipe, real: Pool | None, made: Pool | None = None
    ) -> None:
        self.recipe, data = recipe, frames.provenance
        self.outputs = 1 if len(frames.rhighs) == 1 else 2
        from_real = round(recipe.batch * recipe.real_share) if real and made else recipe.batch
        shares = [(real, from_real), (made, recipe.batch - from_real * bool(real))]
        self.shares = [(pool, count) for pool, count in shares if pool and count]
        keras.utils.set_random_seed(recipe.seed)
        self.network = RegressorNetwork(data.size, len(data.frequencies_ghz), self.outputs)
        self.observation = Observation(recipe.setting, data.pixel_uas)
        sample = self.observation.blurred(frames.thinned(_ADAPTED_FRAMES).images())
        self.network.adapt(ops.convert_to_numpy(sample))
        softened = replace(self.observation, softening_uas=recipe.softening_pixels * data.pixel_uas)
        self.model = Regressor(self.network, softened, recipe)

    def batch(self, step: int) -> tuple[NDArray, NDArray]:
        rng = np.random.default_rng([self.recipe.seed, step])
        images, labels = zip(*(pool.draw(count, rng) for pool, count in self.shares), strict=True)
        return np.concatenate(images), np.concatenate(labels)[:, : self.outputs]

    def run(self) -> Fit:
        """Train to the end of the schedule. No snapshot is chosen, so no frames go on choosing."""
        for step in range(self.recipe.steps):
            self.model.train_on_batch(*self.batch(step))
        return self

    def observed(self, frames: Library) -> Iterator[NDArray]:
        """The frames as the setting shows them, in the same way to every regressor."""
        for start in range(0, len(frames), _CHUNK):
            images = frames[start : start + _CHUNK].images()
            keys = [_TEST_SEED, start + np.arange(len(images))]
            yield ops.convert_to_numpy(self.observation(images, keys))

    def predict(self, frames: Library) -> NDArray:
        return np.concatenate([self.model.predict_on_batch(x) for x in self.observed(frames)])
