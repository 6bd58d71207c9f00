"""Training the Maxwell-Jüttner generators."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from kerrgan import juttner
from kerrgan.juttner.accuracy import transport_errors
from kerrgan.juttner.transport import THETA_RANGE
from kerrgan.models.juttner_gan import DRAWS, JuttnerGAN, scaled_speed
from kerrgan.models.juttner_transport import QuantileFit, TransportGenerator
from kerrgan.train.loop import Task
from kerrgan.train.presets import JuttnerRecipe

_GATES, _HINGES = 8, 6
_VALIDATION_THETAS = np.geomspace(*THETA_RANGE, 14)
_POOLED_DRAWS = 50_000


class TransportTask(Task):
    score_name = "largest error in the CDF"

    def __init__(self, recipe: JuttnerRecipe) -> None:
        self.recipe, self.steps = recipe, recipe.steps
        self.product = TransportGenerator(_GATES, _HINGES, recipe.seed)
        self.model = QuantileFit(self.product, recipe.learning_rate, recipe.steps)
        rng, (low, high) = np.random.default_rng([recipe.seed, 0]), np.log(THETA_RANGE)
        z, theta = rng.uniform(-5.5, 5.5, 2**16), np.exp(rng.uniform(low, high, 2**16))
        self.inputs = np.column_stack([z, theta]).astype(np.float32)
        self.targets = np.log(juttner.isf(stats.norm.sf(z), theta) / theta).astype(np.float32)

    def begin_step(self, step: int) -> tuple[NDArray, NDArray]:
        rng = np.random.default_rng([self.recipe.seed, 1, step])
        rows = rng.integers(len(self.inputs), size=self.recipe.batch)
        return self.inputs[rows], self.targets[rows]

    def score(self) -> float:
        return float(
            transport_errors(self.product.numpy_weights(), _VALIDATION_THETAS)["cdf"].max()
        )

    def picture(self) -> Figure:
        figure = Figure((5.5, 3.5), layout="constrained")
        axes = figure.add_subplot(xlabel="Θ", ylabel="error", xscale="log", yscale="log")
        errors = transport_errors(self.product.numpy_weights(), _VALIDATION_THETAS)
        for name, values in errors.items():
            axes.plot(_VALIDATION_THETAS, values, marker=".", label=name.replace("_", " "))
        axes.legend()
        return figure


class AdversarialTask(Task):
    reviews = 160  # this GAN wanders, so its best snapshot is easily missed
    score_name = "pooled Kolmogorov-Smirnov distance"

    def __init__(self, recipe: JuttnerRecipe) -> None:
        assert recipe.theta is not None
        self.recipe, self.steps, self.theta = recipe, recipe.steps, recipe.theta
        self.model = JuttnerGAN(recipe.theta, recipe.learning_rate, recipe.seed)
        self.product = self.model.generator

    def begin_step(self, step: int) -> tuple[NDArray, NDArray]:
        rng, batch = np.random.default_rng([self.recipe.seed, 1, step]), self.recipe.batch
        speeds = scaled_speed(juttner.sample(self.theta, batch * DRAWS, rng))
        return speeds.reshape(batch, DRAWS).astype(np.float32), np.zeros(batch, np.float32)

    def score(self) -> float:
        """The Kolmogorov-Smirnov distance of many blocks pooled."""
        return float(stats.kstest(self._draws(), juttner.cdf, (self.theta,), method="asymp")[0])

    def picture(self) -> Figure:
        """The paper's two figures: the histogram of speeds, and the draws laid out as an image."""
        figure = Figure((8, 3.4), layout="constrained")
        histogram, grid = figure.subplots(1, 2)
        made = (scaled_speed(self._draws()) + 1) / 2
        true = (scaled_speed(juttner.sample(self.theta, _POOLED_DRAWS, 0)) + 1) / 2
        for speeds, label in [(true, "true"), (made, "generated")]:
            histogram.hist(speeds, 80, range=(0, 1), density=True, alpha=0.6, label=label)
        histogram.set(xlabel="β", ylabel="density", title=f"Θ = {self.theta:g}")
        histogram.legend()
        grid.imshow(made.reshape(-1, DRAWS)[:DRAWS], vmin=0, vmax=1)
        grid.set(xlabel="output", ylabel="block", title="generated β")
        return figure

    def _draws(self) -> NDArray:
        rng = np.random.default_rng([self.recipe.seed, 2])
        return self.product.sample(np.array(self.theta), _POOLED_DRAWS, rng)


TASKS: dict[str, Callable[[JuttnerRecipe], Task]] = {
    "transport": TransportTask,
    "adversarial": AdversarialTask,
}
