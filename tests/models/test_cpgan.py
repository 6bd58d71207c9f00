import os
from pathlib import Path

import numpy as np
import pytest
import steps
import toys

ELSEWHERE = """
import sys, numpy as np
{setup}
import steps
np.savez(sys.argv[1], **{{preset: steps.{how}(preset) for preset in steps.RECIPES}})
"""
TWO_DEVICES = """
import tensorflow as tf
cpu, = tf.config.list_physical_devices("CPU")
tf.config.set_visible_devices([], "GPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""


@pytest.fixture(scope="module")
def here():
    return {preset: steps.fitted(preset) for preset in steps.RECIPES}


def test_plain_fit_trains(here):
    assert np.mean(abs(here["fast"]) > 1e-4) > 0.75  # at this size, some taps see only padding
    assert 0.1 < np.mean(abs(here["paper"]) > 1e-4) < 0.6  # the levels that have grown in


@pytest.mark.parametrize(
    ("backend", "setup", "how"),
    [
        pytest.param(
            "jax", "sys.modules['tensorflow'] = None", "fitted", id="JAX with no TensorFlow"
        ),
        pytest.param("tensorflow", TWO_DEVICES, "distributed", id="two devices"),
    ],
)
def test_the_step_is_the_same_on(here, tmp_path, backend, setup, how):
    pytest.importorskip(backend)
    env = os.environ | {"KERAS_BACKEND": backend, "PYTHONPATH": str(Path(steps.__file__).parent)}
    env["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # compiling takes far longer than four steps
    toys.python(ELSEWHERE.format(setup=setup, how=how), tmp_path / "moves.npz", env=env)
    for preset, moves in np.load(tmp_path / "moves.npz").items():
        # Adam moves a weight whose gradient is only rounding as far as any other, so some differ.
        assert np.quantile(abs(moves - here[preset]), 0.97) < 0.01 * abs(here[preset]).max(), preset


def test_the_schedule_passes_through_eleven_equal_phases():
    gan = steps.prepare("paper")[0]()
    assert [gan.phase_at(step) for step in range(gan.steps)] == list(np.repeat(range(11), 2))
