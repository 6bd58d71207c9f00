"""The conditional progressive WGAN-GP, and its one train step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import keras
from keras import ops

from kerrgan.models import losses, noise
from kerrgan.models.backend import Tensor
from kerrgan.models.design import Design, build_levels
from kerrgan.models.encoding import Encoding
from kerrgan.models.layers import downsample, fade_in, upsample
from kerrgan.models.recipe import Recipe
from kerrgan.models.trainable import Adam, Logs, Trainable

_LATENTS, _MIXES, _VARIATIONS = range(3)  # streams of noise


class CPGAN(Trainable):
    """A generator, a critic and a spin regressor, with a moving average of the generator.

    It trains on encoded frames and their spins: `gan.fit(gan.encoding.encode(images, spins),
    spins, batch_size=recipe.images_per_step)`. Each critic step takes its own part of a batch.
    """

    def __init__(self, design: Design, encoding: Encoding, recipe: Recipe, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.recipe, self.encoding = recipe, encoding
        keras.utils.set_random_seed(recipe.seed)
        with _policy("mixed_bfloat16" if recipe.bfloat16 else "float32"):
            self.generator, self.critic = design.generator(), design.critic()
        self.average, self.regressor = design.generator(), design.regressor()
        self.phases = 2 * self.generator.levels - 1
        self.phase = self.phases - 1
        self.steps = max(recipe.steps, self.phases)
        self._build_levels()
        self.average.set_weights(self.generator.get_weights())
        self.average.trainable = False

        def adam(steps: int) -> keras.Optimizer:
            rate = keras.optimizers.schedules.CosineDecay(
                recipe.learning_rate, steps, alpha=recipe.final_rate_share
            )
            return Adam(rate, beta_1=0.0, beta_2=recipe.adam_beta2, epsilon=1e-8)

        steps = self.steps
        self.adams = adam(steps), adam(steps * recipe.critic_steps), adam(steps)
        parts = self.generator, self.critic, self.regressor
        self.compile_parts(list(zip(parts, self.adams, strict=True)), recipe.xla)

    @property
    def step(self) -> Tensor:
        return self.adams[0].iterations

    @property
    def level(self) -> int:
        return (self.phase + 1) // 2

    def phase_at(self, step: int) -> int:
        """Even phases train at one resolution, and odd ones fade the next in."""
        return min(step * self.phases // self.steps, self.phases - 1)

    def grow(self, step: int) -> None:
        """Take the shape that the schedule asks for at `step`."""
        if self.phase != self.phase_at(step):
            self.phase = self.phase_at(step)
            self.make_train_function(force=True)

    def start_from(self, trained: keras.Layer) -> None:
        """Copy a trained generator, but for the layers that other channels or sizes reshape."""
        for own, other in zip(self.generator.weights, trained.trainable_weights, strict=True):
            if own.shape == other.shape:
                own.assign(other.numpy())
        self.average.set_weights(self.generator.get_weights())

    def fit(self, *args: Any, callbacks: Sequence[Any] | None = None, **kwargs: Any) -> Any:
        return super().fit(*args, callbacks=[_Growth(), *(callbacks or [])], **kwargs)

    def update(self, x: Tensor, y: Tensor) -> Logs:
        recipe, stage = self.recipe, self._stage()
        frames, spins = self._shrink(x, **stage), ops.cast(ops.reshape(y, (-1,)), "float32")
        count = ops.shape(frames)[0]
        share = (count + recipe.critic_steps - 1) // recipe.critic_steps
        rows = self.rows(share)
        generator_adam, critic_adam, regressor_adam = self.adams

        def keys(stream: int, turn: int) -> list[Tensor]:
            return [recipe.seed, self.step, stream, turn, rows]

        def generate(spin: Tensor, turns: Sequence[int]) -> Tensor:
            z = [noise.normal(keys(_LATENTS, turn), self.generator.latent_size) for turn in turns]
            return ops.cast(self.generator(ops.concatenate(z), spin, **stage), "float32")

        # The generator stands still while the critic learns, so one call draws for every turn.
        turns = range(recipe.critic_steps)
        parts = [(ops.arange(share) * len(turns) + turn) % count for turn in turns]
        fakes = ops.split(generate(ops.take(spins, ops.concatenate(parts)), turns), len(turns))
        for turn, part, fake in zip(turns, parts, fakes, strict=True):
            real, spin = ops.take(frames, part, axis=0), ops.take(spins, part)
            real = self.encoding.vary(real, noise.uniform(keys(_VARIATIONS, turn), 1))
            mix = noise.uniform(keys(_MIXES, turn), 1)
            pair = self.encoding.weighed(real, spin), self.encoding.weighed(fake, spin)
            objective = partial(self._critic_objective, *pair, spin, mix, stage)
            logs = self.descend(objective, self.critic, critic_adam)

        objective = partial(self._regressor_objective, real, fake, spin, stage)
        logs |= self.descend(objective, self.regressor, regressor_adam)
        logs |= self.descend(
            lambda: self._generator_objective(generate(spin, [len(turns)]), spin, stage),
            self.generator,
            generator_adam,
        )
        self._update_average()
        return logs

    def _critic_objective(
        self, real: Tensor, fake: Tensor, spin: Tensor, mix: Tensor, stage: dict[str, Any]
    ) -> tuple[Tensor, Logs]:
        """Equation 8. Real and generated frames never share a minibatch deviation."""
        recipe, few = self.recipe, slice(None, None, self.recipe.penalty_stride)
        both = ops.concatenate([real, fake]), ops.tile(spin, [2])
        real_scores, fake_scores = ops.split(self._score(*both, stage | {"batches": 2}), 2)
        loss = losses.critic_loss(real_scores, fake_scores)
        penalty = losses.gradient_penalty(
            lambda x: self._score(x, spin[few], stage), real[few], fake[few], mix[few]
        )
        drift = losses.drift_penalty(real_scores)
        total = loss + recipe.penalty_weight * penalty + recipe.drift_weight * drift
        return total, {"wasserstein": -loss, "penalty": penalty}

    def _generator_objective(
        self, fake: Tensor, spin: Tensor, stage: dict[str, Any]
    ) -> tuple[Tensor, Logs]:
        """Equation 7."""
        loss = losses.generator_loss(self._score(self.encoding.weighed(fake, spin), spin, stage))
        spin_loss = self._spin_loss(fake, spin, stage)
        total = loss + self.recipe.spin_weight * spin_loss
        return total, {"generator": loss, "generated_spin_error": spin_loss}

    def _regressor_objective(
        self, real: Tensor, fake: Tensor, spin: Tensor, stage: dict[str, Any]
    ) -> tuple[Tensor, Logs]:
        """Equation 9."""
        total = loss = self._spin_loss(real, spin, stage)
        if self.recipe.regress_generated:
            total += self._spin_loss(fake, spin, stage)
        return total, {"real_spin_error": loss}

    def _score(self, x: Tensor, spin: Tensor, stage: dict[str, Any]) -> Tensor:
        return ops.cast(self.critic(self.encoding.shown(x, spin), spin, **stage), "float32")

    def _spin_loss(self, x: Tensor, spin: Tensor, stage: dict[str, Any]) -> Tensor:
        predicted = self.regressor(self.encoding.whole(x, spin), training=True, **stage)
        return losses.spin_loss(spin, predicted)

    def _stage(self) -> dict[str, Any]:
        progress = ops.cast(self.step, "float32") * (self.phases / self.steps) - self.phase
        return {"level": self.level, "fade": ops.clip(progress, 0, 1) if self.phase % 2 else None}

    def _shrink(self, frames: Tensor, level: int, fade: Tensor) -> Tensor:
        """Real frames at the resolution, and the fade, of generated ones."""
        frames = downsample(frames, 2 ** (self.generator.levels - 1 - level))
        return frames if fade is None else fade_in(upsample(downsample(frames)), frames, fade)

    def _update_average(self) -> None:
        half_life = self.recipe.average_share * ops.cast(self.step, "float32")
        kept = ops.power(0.5, 1 / ops.maximum(half_life, 1e-3))
        for average, current in zip(self.average.weights, self.generator.weights, strict=True):
            average.assign(current + kept * (average - current))

    def _build_levels(self) -> None:
        """Create every level's weights now, so that a checkpoint is the same at any step."""
        build_levels(self.average)
        for level, image in enumerate(build_levels(self.generator)):
            image, spin = ops.cast(image, "float32"), ops.zeros(image.shape[0])
            self._score(self.encoding.weighed(image, spin), spin, {"level": level})
            self.regressor(image, level=level)
        self.built = True


@contextmanager
def _policy(name: str) -> Iterator[None]:
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(name)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


class _Growth(keras.callbacks.Callback):
    def on_train_begin(self, logs: Logs | None = None) -> None:
        self.gan, self.step = self.model, int(self.model.step.numpy())

    def on_train_batch_begin(self, batch: int, logs: Logs | None = None) -> None:
        self.gan.grow(self.step)
        self.step += 1
