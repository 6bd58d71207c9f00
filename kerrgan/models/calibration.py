"""What is fitted to the default generator after training, in closed form.

A critic overlooks correlations that hold little variance, such as those between the two
frequencies, or between the thin ring and the disc. A network that is trained on the images can
depend on just those. So a linear map gives each azimuthal mode the training frames' covariance.
"""

from collections.abc import Iterable
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import fft

from kerrgan.models.backend import Tensor
from kerrgan.models.field import FieldGenerator
from kerrgan.models.field_encoding import FieldEncoding
from kerrgan.models.layers import Shape
from kerrgan.models.spin_weights import Spline

_OWN_SHARE = 0.1  # of the generator's covariance that stays, since the frames span too little
_FAINTEST = 1e-5  # of the mean variance: a direction with less is not magnified any further


class Correlator(keras.Layer):
    """Mixes the rows and channels of each azimuthal mode by a Hermitian matrix.

    Such a matrix is kept as the sum of its real and imaginary parts, in half precision.
    """

    def __init__(self, shape: Shape, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        radii, angles, channels = self.shape = shape
        modes, side = angles // 2 + 1, radii * channels
        self.sums = self.add_weight(
            (modes, side, side), "zeros", "float16", trainable=False, autocast=False
        )
        waves = np.fft.rfft(np.eye(angles), axis=0)
        self.split = _interleaved(waves.real, waves.imag)
        # With S for the sum, the matrix is (S − i Sᵀ) (1 + i) / 2.
        share = (0.5 + 0.5j) * np.eye(modes)
        self.join = _interleaved(*np.fft.irfft([share, 1j * share])).T

    def fit(self, made: Iterable[NDArray], real: Iterable[NDArray]) -> None:
        """Of all maps that turn one covariance into the other, this one moves frames least."""
        maps = map(_transport, _covariances(made), _covariances(real), strict=True)
        matrices = np.array(list(maps))
        self.sums.assign((matrices.real + matrices.imag).astype(np.float16))

    def call(self, x: Tensor) -> Tensor:
        radii, angles, channels = self.shape
        sums, (count, side, _) = ops.cast(self.sums, "float32"), self.sums.shape
        spokes = ops.reshape(ops.transpose(x, (2, 0, 1, 3)), (angles, -1))
        modes = ops.reshape(ops.matmul(self.split, spokes), (count, -1, side))
        direct, transposed = (
            ops.reshape(ops.einsum(form, modes, sums), (count, 2, -1))
            for form in ["mni,mij->mnj", "mni,mji->mnj"]
        )
        modes = direct + ops.flip(transposed, 1) * np.array([[1], [-1]], np.float32)
        spokes = ops.matmul(self.join, ops.reshape(modes, (2 * count, -1)))
        return ops.transpose(ops.reshape(spokes, (angles, -1, radii, channels)), (1, 2, 0, 3))


class CalibratedGenerator(keras.Layer):
    """Its turbulence has no mean, so that the encoding alone says how spins differ on average."""

    levels = 1

    def __init__(self, trained: FieldGenerator, knots: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.trained, self.latent_size = trained, trained.latent_size
        self.spline, self.correlator = Spline(knots), Correlator(trained.shape)
        self.means = self.add_weight(
            (knots, *trained.shape), "zeros", "float16", trainable=False, autocast=False
        )

    def centred(self, z: Tensor, spin: Tensor) -> Tensor:
        mean = ops.tensordot(self.spline(spin), ops.cast(self.means, "float32"), 1)
        return self.trained(z, spin) - mean

    def call(self, z: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None) -> Tensor:
        return self.correlator(self.centred(z, spin))


class CurvedEncoding(FieldEncoding):
    """Its mean follows a spline. Straight lines make an image look like that of another spin."""

    def __init__(self, *sizes: int, **kwargs: Any) -> None:
        super().__init__(*sizes, **kwargs)
        self.spline = Spline(self.knots.shape[0])

    def stir_spin(self, spin: Tensor, share: Tensor) -> Tensor:
        return self.knots[0] + share * (self.knots[-1] - self.knots[0])

    def _mean_weights(self, spin: Tensor) -> Tensor:
        return self.spline(spin)


def _interleaved(real: NDArray, imaginary: NDArray) -> NDArray:
    return np.stack([real, imaginary], axis=1, dtype=np.float32).reshape(2 * len(real), -1)


def _covariances(batches: Iterable[NDArray]) -> NDArray:
    """Between all rows and channels, about zero, for each azimuthal mode."""
    total, count = np.zeros(()), 0
    for batch in batches:
        modes = np.moveaxis(fft.rfft(batch.astype(float), axis=2), 2, 0)
        modes = modes.reshape(len(modes), len(batch), -1)
        total, count = total + modes.conj().swapaxes(1, 2) @ modes, count + len(batch)
    return total / count


def _transport(made: NDArray, real: NDArray) -> NDArray:
    made = made + (_FAINTEST * made.trace() / len(made) + 1e-12) * np.eye(len(made))
    root, inverse_root = _power(made, 0.5), _power(made, -0.5)
    wanted = real + _OWN_SHARE * (made - real)
    return inverse_root @ _power(root @ wanted @ root, 0.5) @ inverse_root


def _power(matrix: NDArray, exponent: float) -> NDArray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * abs(values) ** exponent) @ vectors.conj().T
