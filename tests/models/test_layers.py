import numpy as np
import pytest
from keras import ops
from scipy import stats

from kerrgan.models import layers, noise

X = np.random.default_rng(0).standard_normal((8, 6, 10, 3)).astype(np.float32)


@pytest.mark.parametrize("size", [3, 5])
def test_the_fused_upsampling_equals_its_plain_form(size):
    fused, plain = layers.UpConv(4, size), layers.Conv(4, size, padding="valid")
    fused.build(X.shape), plain.build(X.shape)
    fused.bias.assign([1, 2, 3, 4])
    plain.set_weights(fused.get_weights())
    np.testing.assert_allclose(fused(X), plain(layers.upsample(X)), atol=1e-5)


def test_the_paired_convolution_equals_its_plain_form():
    paired, plain = layers.PairedConv(4), layers.Conv(4, padding="valid")
    paired.build(X.shape), plain.build(X.shape)
    paired.bias.assign([1, 2, 3, 4])
    plain.set_weights(paired.get_weights())
    np.testing.assert_allclose(np.reshape(paired(X), (8, 4, 8, 4)), plain(X), atol=1e-5)


def test_depth_and_space_are_inverse():
    assert np.array_equal(layers.to_depth(X)[0, 1, 2], X[0, 2:4, 4:6].ravel())
    assert np.array_equal(layers.from_depth(layers.to_depth(X)), X)


def test_minibatch_deviation_is_taken_within_groups_of_four():
    expected = np.repeat([group.std(axis=0).mean() for group in (X[:4], X[4:])], 4)
    np.testing.assert_allclose(layers.minibatch_deviation(X)[:, 0], expected, rtol=1e-5)


@pytest.mark.parametrize("count", [1, 3, 4])
def test_two_batches_in_one_call_share_no_deviation(count):
    apart = [layers.minibatch_deviation(x) for x in (X[:count], X[count : 2 * count])]
    together = layers.minibatch_deviation(X[: 2 * count], batches=2)
    np.testing.assert_allclose(together, np.concatenate(apart), rtol=1e-5)


def test_noise_is_normal_independent_and_a_function_of_its_keys():
    draws = ops.convert_to_numpy(noise.normal([7, np.arange(400)], 501))
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.01
    for correlations in np.corrcoef(draws), np.corrcoef(draws.T):
        assert abs(np.triu(correlations, 1)).max() < 0.26  # five deviations
    np.testing.assert_allclose(noise.normal([7, np.array([399])], 501)[0], draws[399], atol=1e-6)
