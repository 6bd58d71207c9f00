import numpy as np
import pytest
import tensorflow as tf

from kerrgan.models import losses

REAL, FAKE = np.random.default_rng(0).standard_normal((2, 5, 4, 4, 2)).astype(np.float32)
MIX = np.linspace(0, 1, 5, dtype=np.float32)


def test_wasserstein_losses_match_tensorflow_gan(tensorflow_gan):
    real, fake, oracle = REAL[:, 0, 0, 0], FAKE[:, 0, 0, 0], tensorflow_gan.losses
    assert float(losses.generator_loss(fake)) == pytest.approx(
        float(oracle.wasserstein_generator_loss(fake))
    )
    assert float(losses.critic_loss(real, fake)) == pytest.approx(
        float(oracle.wasserstein_discriminator_loss(real, fake))
    )


def test_the_penalty_matches_tensorflow_gan(tensorflow_gan):
    def critic(x, _=None):
        return tf.reduce_sum(tf.sin(x) ** 2, axis=(1, 2, 3))

    oracle = tf.function(
        lambda x: tensorflow_gan.losses.wasserstein_gradient_penalty(x, x, None, critic, "critic")
    )
    ours = losses.gradient_penalty(critic, tf.constant(REAL), tf.constant(REAL), MIX)
    assert float(ours) == pytest.approx(float(oracle(REAL)), rel=1e-5)


def test_the_penalty_of_a_quadratic_critic_has_a_closed_form():
    between = REAL + MIX[:, None, None, None] * (FAKE - REAL)
    expected = np.mean((np.linalg.norm(between.reshape(5, -1), axis=1) - 1) ** 2)
    penalty = losses.gradient_penalty(lambda x: tf.reduce_sum(x**2, (1, 2, 3)) / 2, REAL, FAKE, MIX)
    assert float(penalty) == pytest.approx(expected, rel=1e-5)


def test_a_flat_critic_gives_the_penalty_a_finite_gradient():
    slope = tf.Variable(0.0)
    with tf.GradientTape() as tape:
        penalty = losses.gradient_penalty(
            lambda x: slope * tf.reduce_sum(x, (1, 2, 3)), REAL, FAKE, MIX
        )
    assert float(penalty) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(tape.gradient(penalty, slope))


def test_cross_entropy():
    assert float(losses.cross_entropy(np.log([3.0]), real=True)) == pytest.approx(-np.log(0.75))
    assert float(losses.cross_entropy(np.log([3.0]), real=False)) == pytest.approx(-np.log(0.25))
