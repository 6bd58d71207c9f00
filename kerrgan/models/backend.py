"""Tensor operations whose quickest form depends on the backend that Keras runs on."""

from collections.abc import Callable
from functools import cache
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from kerrgan.runtime import uses_tensorflow

type Tensor = Any


def compiled(model: keras.Model, **options: Any) -> Callable[[list[NDArray]], NDArray]:
    """`predict_on_batch`, without its two copies of the result, and safe in several threads."""
    if keras.backend.backend() == "jax":
        import jax

        @jax.jit
        @jax.default_matmul_precision("float32")  # a GPU's default keeps 11 bits
        def pure(state: list[list[Tensor]], inputs: list[NDArray]) -> Tensor:
            return model.stateless_call(*state, inputs, **options)[0]

        groups = model.trainable_variables, model.non_trainable_variables
        return lambda inputs: np.asarray(pure([[v.value for v in g] for g in groups], inputs))
    import tensorflow as tf

    @cache
    def traced(*kinds: tuple[tuple[int, ...], np.dtype]) -> Any:
        specs = [tf.TensorSpec((None, *shape), dtype) for shape, dtype in kinds]
        function = tf.function(lambda inputs: model(inputs, **options), autograph=False)
        return function.get_concrete_function(specs)

    def run(inputs: list[NDArray]) -> NDArray:
        function = traced(*((x.shape[1:], x.dtype) for x in inputs))
        return np.asarray(memoryview(function(list(map(tf.constant, inputs)))))

    return run


def never_alone(batch: Tensor) -> Tensor:
    """The batch, with a lone example doubled. On AVX2, oneDNN convolves one 100 times slower."""
    count = keras.ops.shape(batch)[0]
    lone = 2 // (count + 1) % 2  # as arithmetic, it serves a known count and a traced one alike
    return keras.ops.take(batch, keras.ops.arange(count + lone) * (1 - lone), axis=0)


def unrounded_matmul(a: Tensor, b: Tensor) -> Tensor:
    """A product of small matrices. In `matmul`, a GPU would round their entries to 11 bits."""
    return keras.ops.sum(a[:, :, None] * b, axis=1)


def rows_at(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, for an index that is never negative. This is quicker than Keras's `take`."""
    if not uses_tensorflow():
        return table[index]
    import tensorflow as tf

    return tf.gather_nd(table, index[..., None])


def filtered(planes: Tensor, gain: Tensor) -> Tensor:
    """Scale the Fourier modes of the last two axes, by a gain that is the same at k and -k."""
    *_, rows, columns = planes.shape
    if _has_fft():
        import tensorflow as tf

        half = tf.cast(gain[..., : columns // 2 + 1], tf.complex64)
        return tf.signal.irfft2d(tf.signal.rfft2d(planes) * half, (rows, columns))
    real, imaginary = fft2(planes, keras.ops.zeros_like(planes))
    gain /= rows * columns
    return fft2(real * gain, imaginary * -gain)[0]  # of the conjugate, which inverts it


def fft2(real: Tensor, imaginary: Tensor) -> tuple[Tensor, Tensor]:
    """Over the last two axes."""
    if _has_fft():
        return keras.ops.fft2((real, imaginary))
    for _ in range(2):
        waves = np.fft.fft(np.eye(real.shape[-1], dtype=np.float32))
        a, b, c, d = (
            keras.ops.swapaxes(keras.ops.matmul(part, wave), -1, -2)
            for part in (real, imaginary)
            for wave in (waves.real, waves.imag)
        )
        real, imaginary = a - d, b + c
    return real, imaginary


def _has_fft() -> bool:
    """XLA's own transform can deadlock a CPU's few threads, so XLA gets matrices."""
    if not uses_tensorflow():
        return False
    import tensorflow as tf

    return tf.__internal__.get_enclosing_xla_context() is None
