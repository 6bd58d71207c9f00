import numpy as np
import pytest
import tensorflow as tf

from kerrgan.models.backend import fft2, filtered
from kerrgan.models.field import RandomFields


@pytest.mark.parametrize("shear", [-0.3, 0.3])
def test_fields_have_unit_variance_and_wind_as_their_shear_says(shear):
    layer = RandomFields(32, 16, 4)
    layer.form.assign(np.float32([0, 0, shear, 0])[:, None, None, None] * np.ones((2, 1, 1)))
    fields = np.asarray(layer(np.random.default_rng(0).standard_normal((400, 32 * 16 * 4), "f4")))
    np.testing.assert_allclose(fields.var(axis=(0, 1, 2)), 1, atol=0.12)
    outward, onward = np.gradient(fields, axis=(1, 2))
    assert (np.sign((outward * onward).mean(axis=(0, 1, 2))) == -np.sign(shear)).all()


@pytest.mark.parametrize("xla", [False, True])
def test_the_transform_is_right_and_keeps_clear_of_xla_s_own(xla):
    real, imaginary = np.random.default_rng(0).standard_normal((2, 3, 8, 6), np.float32)
    traced = tf.function(fft2, jit_compile=xla).get_concrete_function(real, imaginary)
    assert any(op.type == "FFT2D" for op in traced.graph.get_operations()) != xla
    modes = np.fft.fft2(real + 1j * imaginary)
    np.testing.assert_allclose(traced(real, imaginary), [modes.real, modes.imag], atol=1e-4)


@pytest.mark.parametrize("xla", [False, True])
def test_a_sheared_filter_scales_each_mode(xla):
    planes, kernel = np.random.default_rng(0).standard_normal((2, 3, 8, 6), np.float32)
    gain = abs(np.fft.fft2(kernel))
    expected = np.fft.ifft2(np.fft.fft2(planes) * gain).real
    result = tf.function(filtered, jit_compile=xla)(planes, gain)
    np.testing.assert_allclose(result, expected, atol=1e-4)
