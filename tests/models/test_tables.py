"""Every weighted layer's output, against the paper's tables."""

import keras
import numpy as np
import pytest

from kerrgan.models import layers
from kerrgan.models.design import ProgressiveDesign
from kerrgan.models.regressor import RegressorNetwork
from kerrgan.train.presets import PRESETS

DESIGN = ProgressiveDesign(PRESETS["paper"].widths, 128, 2, 5)
IMAGE, SPIN = np.zeros((1, 128, 128, 2), np.float32), np.zeros(1, np.float32)


def shapes(network, *inputs):
    """As (kernel side, output side, channels), with no sides for a dense layer."""
    network(*inputs)
    seen = []

    def watch(layer, call):
        def watched(x, **ignored):
            y = call(x)
            seen.append(
                (layer.kernel.shape[0], y.shape[1], y.shape[3]) if y.ndim == 4 else y.shape[1]
            )
            return y

        layer.call = watched

    for layer in network._flatten_layers():
        if isinstance(layer, layers._Equalised | keras.layers.Conv2D | keras.layers.Dense):
            watch(layer, layer.call)
    network(*inputs)
    return seen


def test_table_2():
    grown = [(8, 512, 256), (16, 256, 128), (32, 128, 64), (64, 64, 32), (128, 32, 16)]
    middle = [(3, side, width) for side, *widths in grown for width in widths]
    expected = [8192, (4, 4, 512), (3, 4, 512), *middle, (1, 128, 2)]
    assert shapes(DESIGN.generator(), np.zeros((1, 512), np.float32), SPIN) == expected


def test_table_3():
    shrunk = [(128, 16, 32), (64, 32, 64), (32, 64, 128), (16, 128, 256), (8, 256, 512)]
    middle = [(3, side, width) for side, *widths in shrunk for width in widths]
    critic = DESIGN.critic()
    assert shapes(critic, IMAGE, SPIN) == [(1, 128, 16), *middle, (3, 4, 512), (4, 1, 512), 1]
    assert critic.first[0].kernel.shape[2] == 513  # with the minibatch deviation


def test_table_4():
    convs = [(128, 10), (64, 20), (32, 50), (16, 50), (8, 50), (4, 50)]
    assert shapes(DESIGN.regressor(), IMAGE) == [*((3, *conv) for conv in convs), 16, 1]


def test_table_6():
    convs = [(128, 10), (64, 20), (32, 50), (16, 50), (16, 50), (8, 50), (8, 50)]
    assert shapes(RegressorNetwork(128, 2, 1), IMAGE) == [*((3, *conv) for conv in convs), 1]


@pytest.mark.parametrize("level", [1, 5])
def test_a_fade_starts_from_the_level_before_in_all_three_networks(level):
    design, rng = ProgressiveDesign((8,) * 6, 128, 2, 5), np.random.default_rng(0)
    generator, critic, regressor = design.generator(), design.critic(), design.regressor()
    z, spin = rng.standard_normal((4, 8), np.float32), np.zeros(4, np.float32)
    for i in range(6):
        critic(image := generator(z, spin, level=i), spin, level=i), regressor(image, level=i)
    small, large = generator(z, spin, level=level - 1), generator(z, spin, level=level, fade=0.0)
    np.testing.assert_allclose(large, layers.upsample(small), atol=1e-6)
    for network, more in (critic, [spin]), (regressor, []):
        faded = network(large, *more, level=level, fade=0.0)
        np.testing.assert_allclose(faded, network(small, *more, level=level - 1), atol=1e-4)
        assert not np.allclose(faded, network(large, *more, level=level, fade=0.5), atol=1e-6)
