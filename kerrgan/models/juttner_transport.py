"""One Maxwell-Jüttner generator for all temperatures.

In one dimension the optimal Wasserstein critic need not be learned: the best coupling pairs equal
quantiles. So there is no adversary here. The map is regressed on the exact quantiles.
"""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.juttner import transport
from kerrgan.models.backend import Tensor, unrounded_matmul
from kerrgan.models.trainable import Adam, Logs, Trainable

_TAIL_WEIGHT = 0.0002  # beside 1 at the median; without it, nothing would hold the far tails
# Sums of products, since a GPU rounds a matrix product's factors by far more than the map's error.
_UNROUNDED = transport.Arithmetic(ops, unrounded_matmul, lambda a, b: ops.sum(a * b, axis=0))


class TransportGenerator(keras.Model):
    """Maps `[z, theta]`, each (n,), to kinetic energies. z is standard normal."""

    kind = transport.KIND

    def __init__(self, gates: int, hinges: int, seed: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gates, self.hinges = gates, hinges
        initial = transport.Weights(
            gate_slope=np.full((gates, 1), 1.3),
            gate_offset=np.linspace(-2, 2.5, gates)[:, None],
            mix=np.random.default_rng(seed).normal(0, 0.01, (hinges + 2, gates)),
            mix_offset=np.array([0.5, 0.3, *[0.4] * hinges])[:, None],
            knee=np.linspace(-4.5, 2.5, hinges)[:, None],
            softness=np.full((hinges, 1), 2.0),
        )
        self.arrays = [self.add_weight(a.shape, keras.initializers.Constant(a)) for a in initial]
        self.built = True

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> TransportGenerator:
        return cls(record["gates"], record["hinges"])

    def record(self) -> dict[str, Any]:
        return {"gates": self.gates, "hinges": self.hinges, "data": {"origin": transport.ORIGIN}}

    def log_scaled(self, z: Tensor, theta: Tensor) -> Tensor:
        return transport.log_scaled_energy(transport.Weights(*self.arrays), z, theta, _UNROUNDED)

    def call(self, inputs: list[Tensor]) -> Tensor:
        z, theta = inputs
        return theta * ops.exp(self.log_scaled(z, theta))

    def numpy_weights(self) -> transport.Weights:
        weights: list[NDArray] = self.get_weights()
        return transport.Weights(*weights)


class QuantileFit(Trainable):
    """Trains on rows of (z, theta), and log(x/Θ) at the quantile that each z stands for."""

    def __init__(self, generator: TransportGenerator, rate: float, steps: int) -> None:
        super().__init__()
        self.generator, self.built = generator, True
        schedule = keras.optimizers.schedules.CosineDecay(rate, steps)
        self.adams = (Adam(schedule, beta_1=0.98, beta_2=0.995, epsilon=1e-12),)
        self.compile_parts([(generator, self.adams[0])])

    def update(self, x: Tensor, y: Tensor) -> Logs:
        def objective() -> tuple[Tensor, Logs]:
            z, theta = x[:, 0], x[:, 1]
            weight = ops.exp(-z * z / 2) + _TAIL_WEIGHT
            distance = ops.sqrt(ops.mean(weight * (self.generator.log_scaled(z, theta) - y) ** 2))
            return distance, {"quantile_distance": distance}

        return self.descend(objective, self.generator, self.adams[0])
