"""What each kind of model serves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerrgan.juttner.transport import ORIGIN, THETA_RANGE
from kerrgan.library.library import Provenance
from kerrgan.models.estimator import SpinEstimator
from kerrgan.models.generator import BATCH, THREADS, ImageGenerator
from kerrgan.models.juttner_gan import DRAWS, BlockGenerator
from kerrgan.models.juttner_transport import TransportGenerator

type Outputs = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Outputs]
    example: dict[str, NDArray]  # a batch of one, which gives the types and warms a server up

    @property
    def specs(self) -> list[tf.TensorSpec]:
        return [
            tf.TensorSpec((None, *value.shape[1:]), value.dtype, name)
            for name, value in self.example.items()
        ]


def checked(values: tf.Tensor, good: tf.Tensor, message: str) -> tf.Tensor:
    """`values`, which cannot be had unless all of `good` holds."""
    with tf.control_dependencies([tf.debugging.Assert(tf.reduce_all(good), [message])]):
        return tf.identity(values)


def one_each(values: tf.Tensor, like: tf.Tensor, name: str) -> tf.Tensor:
    same = tf.shape(values)[0] == tf.shape(like)[0]
    return checked(values, same, f"there must be one {name} for each row of the other inputs")


def one_or_each(values: tf.Tensor, like: tf.Tensor, name: str) -> tf.Tensor:
    count = tf.shape(values)[0]
    fits = (count == 1) | (count == tf.shape(like)[0])
    return checked(values, fits, f"there must be one {name}, or one for each image")


def drawn(model: ImageGenerator, latents: tf.Tensor, *labels: tf.Tensor) -> Outputs:
    """A few images at a time, which is faster and bounds the memory that a request needs."""
    rows = tf.shape(latents)[0]
    parts = (rows + BATCH - 1) // BATCH

    def step(i: tf.Tensor, images: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
        size = (rows + parts - 1) // parts
        # A lone label serves every part. Equal ones stay apart, so each keeps its own gradient.
        starts = [(x, tf.minimum(i * size, tf.shape(x)[0] - 1)) for x in (latents, *labels)]
        return i + 1, images.write(i, model([x[start : start + size] for x, start in starts]))

    shape = None, model.encoding.size, model.encoding.size, model.encoding.channels
    blank = tf.TensorArray(tf.float32, parts, infer_shape=False, element_shape=shape)
    _, images = tf.while_loop(lambda i, _: i < parts, step, (0, blank), parallel_iterations=THREADS)
    return {"image": images.concat()}


def constants(**values: Any) -> Endpoint:
    return Endpoint(lambda: {name: tf.constant(value) for name, value in values.items()}, {})


def _scale(data: Provenance) -> dict[str, Any]:
    return {
        "frequencies_ghz": np.array(data.frequencies_ghz, np.float32),
        "fov_uas": np.float32(data.fov_uas),
        "pixel_uas": np.float32(data.pixel_uas),
        "blur_uas": np.float32(data.blur_uas or 0),
        "origin": data.origin,
    }


@singledispatch
def endpoints(model: Any) -> dict[str, Endpoint]:
    raise TypeError(f"no signatures are defined for {type(model).__name__}")


@endpoints.register
def _(model: ImageGenerator) -> dict[str, Endpoint]:
    def valid_spin(spin: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
        spin = one_or_each(spin, like, "spin")
        return checked(spin, abs(spin) <= 1, "spin must be from -1 to 1")

    def serve(z: tf.Tensor, spin: tf.Tensor) -> Outputs:
        z = checked(z, tf.math.is_finite(z), "z must be finite")
        return drawn(model, z, valid_spin(spin, z))

    def sample(seed: tf.Tensor, spin: tf.Tensor, position_angle: tf.Tensor) -> Outputs:
        seed = checked(seed, seed >= 0, "seed must not be negative")
        angle = one_or_each(position_angle, seed, "position_angle")
        angle = checked(angle, tf.math.is_finite(angle), "position_angle must be finite")
        keys = tf.stack([seed % 2**32, seed // 2**32, tf.zeros_like(seed)], axis=-1)
        return drawn(model, keys, valid_spin(spin, seed), angle)

    card, zero = model.card, np.zeros(1, np.float32)
    z = np.zeros((1, model.latent_size), np.float32)
    return {
        "serving_default": Endpoint(serve, {"z": z, "spin": zero}),
        "sample": Endpoint(
            sample, {"seed": np.zeros(1, np.int64), "spin": zero, "position_angle": zero}
        ),
        "metadata": constants(
            d=model.latent_size,
            **_scale(card.data),
            rhigh=np.float32(card.rhigh),
            trained_spins=np.array(card.spins, np.float32),
            orientations_deg=np.array(card.orientations_deg, np.float32),
        ),
    }


@endpoints.register
def _(model: SpinEstimator) -> dict[str, Endpoint]:
    def serve(image: tf.Tensor) -> Outputs:
        return dict(model(checked(image, tf.math.is_finite(image), "image must be finite")))

    data = model.card.data
    blank = np.zeros((1, data.size, data.size, len(data.frequencies_ghz)), np.float32)
    return {
        "serving_default": Endpoint(serve, {"image": blank}),
        "metadata": constants(**_scale(data), level=model.card.calibration["level"]),
    }


@endpoints.register
def _(model: TransportGenerator) -> dict[str, Endpoint]:
    low, high = np.array(THETA_RANGE, np.float32)

    def serve(z: tf.Tensor, theta: tf.Tensor) -> Outputs:
        z = checked(z, tf.math.is_finite(z), "z must be finite")
        inside = (theta >= low) & (theta <= high)
        theta = checked(
            one_each(theta, z, "theta"), inside, f"theta must be from {low:g} to {high:g}"
        )
        return {"energy": model([z, theta])}

    one = np.ones(1, np.float32)
    return {
        "serving_default": Endpoint(serve, {"z": one, "theta": one}),
        "metadata": constants(theta_range=[low, high], z="standard normal", origin=ORIGIN),
    }


@endpoints.register
def _(model: BlockGenerator) -> dict[str, Endpoint]:
    def serve(z: tf.Tensor, theta: tf.Tensor) -> Outputs:
        trained = abs(one_each(theta, z, "theta") / model.theta - 1) < 1e-5
        z = checked(z, trained, f"theta must be {model.theta:g}")
        return {"energy": model(checked(z, (z >= 0) & (z <= 1), "z must be from 0 to 1"))}

    example = {"z": np.zeros((1, DRAWS), np.float32), "theta": np.array([model.theta], np.float32)}
    return {
        "serving_default": Endpoint(serve, example),
        "metadata": constants(theta_range=[model.theta] * 2, z="uniform in [0, 1)", origin=ORIGIN),
    }
