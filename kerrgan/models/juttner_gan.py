"""The second paper's GAN: one network for one temperature, making 100 draws at a time."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.juttner.learned import PAPER_KIND
from kerrgan.juttner.transport import ORIGIN
from kerrgan.models import losses, noise
from kerrgan.models.backend import Tensor
from kerrgan.models.trainable import Adam, Logs, Trainable

DRAWS = 100


def scaled_speed(energy: NDArray) -> NDArray:
    """2β − 1, which fills the range of the generator's tanh."""
    return 2 * np.sqrt(energy * (energy + 2)) / (1 + energy) - 1


def _perceptron(widths: list[int], activation: Any) -> keras.Sequential:
    layers = [keras.Input((widths[0],))]
    for i, width in enumerate(widths[1:], start=2):
        hidden = activation if i < len(widths) else None
        start = keras.initializers.VarianceScaling(1 / 3, "fan_in", "uniform")
        layers.append(keras.layers.Dense(width, hidden, kernel_initializer=start))
    return keras.Sequential(layers)


class BlockGenerator(keras.Model):
    """Maps (n, 100) uniform numbers in [0, 1) to (n, 100) kinetic energies."""

    kind = PAPER_KIND

    def __init__(self, theta: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.theta = theta
        self.network = _perceptron([DRAWS, 400, 400, DRAWS], "tanh")
        self.built = True

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> BlockGenerator:
        return cls(record["theta"])

    def record(self) -> dict[str, Any]:
        return {"theta": self.theta, "data": {"origin": ORIGIN}}

    def scaled_speeds(self, z: Tensor) -> Tensor:
        return ops.tanh(self.network(2 * z - 1))

    def call(self, z: Tensor) -> Tensor:
        # With β = sigmoid(2a), β/(1 − β) = exp(2a): finite where float32 would round β to one.
        odds = ops.exp(2 * ops.minimum(self.network(2 * z - 1), 20))
        momentum2 = odds * odds / (1 + 2 * odds)
        return momentum2 / (1 + ops.sqrt(1 + momentum2))

    def sample(self, theta: NDArray, n: int, rng: np.random.Generator) -> NDArray:
        if not np.allclose(theta, self.theta, atol=0):
            raise KerrganError(f"this generator was trained for theta = {self.theta:g} alone")
        out = np.empty((-(-n // DRAWS), DRAWS))
        for start in range(0, len(out), 2048):
            block = out[start : start + 2048]
            block[:] = self.predict_on_batch(rng.random(block.shape, np.float32))
        return out.ravel()[:n]


class JuttnerGAN(Trainable):
    """Trains on (batch, 100) values of `scaled_speed`. It takes no labels."""

    def __init__(self, theta: float, rate: float, seed: int = 0) -> None:
        super().__init__()
        keras.utils.set_random_seed(seed)
        self.generator, self.seed = BlockGenerator(theta), seed
        self.discriminator = _perceptron([DRAWS, 40, 20, 1], lambda x: ops.leaky_relu(x, 0.01))
        self.built = True
        # The paper gives neither Adam's momentum nor the range of z. With the usual 0.9, or with z
        # not centred on zero, the generator's tanh saturates within a few hundred steps.
        self.adams = Adam(rate, 0.5), Adam(rate, 0.5)
        self.compile_parts(list(zip([self.generator, self.discriminator], self.adams, strict=True)))

    def update(self, x: Tensor, y: Tensor) -> Logs:
        generator_adam, discriminator_adam = self.adams
        z = noise.uniform(
            [self.seed, generator_adam.iterations, ops.arange(ops.shape(x)[0])], DRAWS
        )
        fake = self.generator.scaled_speeds(z)

        def discriminate() -> tuple[Tensor, Logs]:
            loss = losses.cross_entropy(self.discriminator(x), real=True)
            loss += losses.cross_entropy(self.discriminator(fake), real=False)
            return loss, {"discriminator": loss}

        def deceive() -> tuple[Tensor, Logs]:
            loss = losses.cross_entropy(self.discriminator(self.generator.scaled_speeds(z)), True)
            return loss, {"generator": loss}

        logs = self.descend(discriminate, self.discriminator, discriminator_adam)
        return logs | self.descend(deceive, self.generator, generator_adam)
