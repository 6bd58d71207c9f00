import numpy as np
import pytest
import tensorflow as tf

from kerrgan.models import losses
from kerrgan.models.layers import Conv
from kerrgan.models.winograd import WinogradConv


@pytest.mark.parametrize("side", [4, 8, 16])
def test_results_and_the_penalty_s_gradients_are_those_of_a_plain_convolution(side):
    rng = np.random.default_rng(0)
    real, fake = rng.standard_normal((2, 3, side, side, 65), np.float32)
    weights = [rng.standard_normal((3, 3, 65, 7)), rng.standard_normal(7)]

    def outcome(layer):
        layer(real)
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            penalty = losses.gradient_penalty(
                lambda x: tf.reduce_sum(tf.tanh(layer(x)), (1, 2, 3)), real, fake, tf.fill([3], 0.3)
            )
        return [layer(real), *tape.gradient(penalty, layer.trainable_variables)]

    for fast, plain in zip(outcome(WinogradConv(7)), outcome(Conv(7)), strict=True):
        np.testing.assert_allclose(fast, plain, atol=1e-4 * np.abs(plain).max())
