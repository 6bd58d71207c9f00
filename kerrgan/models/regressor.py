"""The paper's spin regressor (Table 6), and its train step."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.models import losses
from kerrgan.models.backend import Tensor
from kerrgan.models.observation import Observation
from kerrgan.models.recipe import RegressorRecipe
from kerrgan.models.trainable import Adam, Logs, Trainable

_LAYERS = (10, True), (20, True), (50, True), (50, False), (50, True), (50, False), (50, False)
FEATURES = _LAYERS[-1][0]
_KNEE = 0.05  # of a typical peak


class RegressorNetwork(keras.Layer):
    """Maps images in Jy/pixel to labels. Batch normalisation is our addition to the table."""

    def __init__(self, size: int, channels: int, outputs: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.knee = self.add_weight((channels,), "ones", trainable=False)
        self.convs = [keras.layers.Conv2D(w, 3, padding="same", use_bias=False) for w, _ in _LAYERS]
        self.norms = [keras.layers.BatchNormalization(momentum=0.9) for _ in _LAYERS]
        self.head = keras.layers.Dense(outputs, kernel_initializer="zeros")
        self(ops.zeros((2, size, size, channels)))  # not one: see `never_alone`

    def adapt(self, images: NDArray) -> None:
        self.knee.assign(_KNEE * np.median(images.max(axis=(1, 2)), axis=0))

    def features(self, images: Tensor, training: bool = False) -> Tensor:
        # Broadcasting over a last axis as short as the channels is slow, so it spans a whole row.
        x = ops.log(1 + ops.relu(images) / ops.tile(self.knee[None], [images.shape[2], 1]))
        for conv, norm, (_, pooled) in zip(self.convs, self.norms, _LAYERS, strict=True):
            # The activation only rises, so pooling before it gives the same for a quarter the work.
            x = ops.max_pool(conv(x), 2, 2) if pooled else conv(x)
            x = ops.leaky_relu(norm(x, training=training), 0.01)
        return ops.mean(x, axis=(1, 2))

    def call(self, images: Tensor, training: bool = False) -> Tensor:
        return self.head(self.features(images, training))


class Regressor(Trainable):
    """Trains on images in Jy/pixel and (n, outputs) labels, showing each image in a new way."""

    def __init__(
        self, network: RegressorNetwork, observation: Observation, recipe: RegressorRecipe
    ) -> None:
        super().__init__()
        self.network, self.observation, self.seed = network, observation, recipe.seed
        self.built = True
        warm = recipe.steps // 20
        rate = keras.optimizers.schedules.CosineDecay(
            0.0, recipe.steps - warm, warmup_target=recipe.learning_rate, warmup_steps=warm
        )
        self.adams = (Adam(rate, beta_2=0.99),)
        self.compile_parts([(network, self.adams[0])])

    def call(self, images: Tensor) -> Tensor:
        return self.network(images)

    def update(self, x: Tensor, y: Tensor) -> Logs:
        seen = self.observation(
            x, [self.seed, self.adams[0].iterations, self.rows(ops.shape(x)[0])]
        )

        def objective() -> tuple[Tensor, Logs]:
            loss = losses.spin_loss(y, self.network(seen, training=True))
            return loss, {"squared_error": loss}

        return self.descend(objective, self.network, self.adams[0])
