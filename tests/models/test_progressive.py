import numpy as np
import tensorflow as tf

from kerrgan.models import losses
from kerrgan.models.layers import Conv, leaky, minibatch_deviation
from kerrgan.models.progressive import ProgressiveCritic


def test_the_critic_s_last_block_and_its_penalty_are_those_of_plain_layers():
    rng = np.random.default_rng(0)
    real, fake = rng.standard_normal((2, 4, 4, 4, 2), np.float32)
    critic = ProgressiveCritic((6,))

    def fast(x):
        return critic(x, x[:, 0, 0, 0], level=0)

    def plain(image):
        x = leaky(critic.from_image[0](image))
        deviation = minibatch_deviation(x)[:, None, None] * tf.ones_like(x[..., :1])
        x, last = leaky(Conv.call(critic.first[0], tf.concat([x, deviation], -1))), critic.second[0]
        x = leaky(tf.nn.conv2d(x, last.kernel * last.scale, 1, "VALID") + last.bias)
        return critic.score(x[:, 0, 0])[:, 0]

    def outcome(score):
        with tf.GradientTape() as tape:
            loss = losses.gradient_penalty(score, real, fake, tf.fill([4], 0.3))
            loss += losses.drift_penalty(score(real))
        return [loss, *tape.gradient(loss, critic.trainable_variables)]

    fast(real)
    critic.set_weights([rng.standard_normal(weight.shape) for weight in critic.weights])
    for ours, expected in zip(outcome(fast), outcome(plain), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4 * np.abs(expected).max())
