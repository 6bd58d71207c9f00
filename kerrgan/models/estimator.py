"""A trained regressor as users meet it: images in, spins with intervals out."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray

from kerrgan.errors import KerrganError
from kerrgan.library.library import Provenance
from kerrgan.models.backend import Tensor
from kerrgan.models.layers import downsample, upsample
from kerrgan.models.observation import transform
from kerrgan.models.regressor import FEATURES, RegressorNetwork

LEVEL = 0.9  # the share of true values that an interval is meant to hold
_TURNS = 8
_SCALES = 4
_MARGIN = 1.5  # how much stranger than any familiar frame an image must be, to be declined
_BATCH = 8


@dataclass(frozen=True)
class EstimatorCard:
    data: Provenance  # its blur is that of the images that the estimator expects
    rhighs: tuple[float, ...]
    spins: tuple[float, ...]
    calibration: dict[str, Any]  # how the intervals were set, and how they then did

    @property
    def labels(self) -> tuple[str, ...]:
        return ("spin", "rhigh") if len(self.rhighs) > 1 else ("spin",)


class SpinEstimator(keras.Model):
    """Maps (n, rows, columns, frequencies) images in Jy/pixel to a dictionary of (n,) values.

    `spin` lies from `spin_low` to `spin_high`, and `rhigh` likewise if it was learned. All are
    NaN where `strangeness` exceeds one: there, the image is unlike the training data.
    """

    kind = "spin estimator"

    def __init__(self, card: EstimatorCard, network: RegressorNetwork, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.card, self.network = card, network
        traits = FEATURES + (_SCALES + 1) * len(card.data.frequencies_ghz)
        self.centre = self.add_weight((traits,), "zeros", trainable=False)
        self.whitening = self.add_weight((traits, traits), "zeros", trainable=False)
        self.half_widths = self.add_weight((len(card.labels),), "zeros", trainable=False)
        self.built = True

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> SpinEstimator:
        data, grid = Provenance.from_record(record["data"]), (record["rhighs"], record["spins"])
        card = EstimatorCard(data, tuple(grid[0]), tuple(grid[1]), record["calibration"])
        return cls(card, RegressorNetwork(data.size, len(data.frequencies_ghz), len(card.labels)))

    def record(self) -> dict[str, Any]:
        return asdict(self.card)

    def read(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The network's answers, and the traits that say how familiar each image is.

        Both are averaged over turns. None is a quarter turn, so that every image is resampled
        as the training images were.
        """
        copies = ops.repeat(images, _TURNS, axis=0)
        angle = (ops.cast(ops.arange(ops.shape(copies)[0]) % _TURNS, "float32") + 0.5) / _TURNS
        turned = transform(copies, 2 * math.pi * angle)
        features = self.network.features(turned)
        traits = ops.concatenate([features, _flux_and_detail(turned)], axis=1)
        traits = ops.mean(ops.reshape(traits, (-1, _TURNS, traits.shape[-1])), axis=1)
        return self.network.head(traits[:, :FEATURES]), traits

    def call(self, images: Tensor) -> dict[str, Tensor]:
        answers, traits = self.read(images)
        strangeness = ops.norm(ops.matmul(traits - self.centre, self.whitening), axis=1)
        results = {"strangeness": strangeness}
        for i, label in enumerate(self.card.labels):
            for suffix, side in [("", 0), ("_low", -1), ("_high", 1)]:
                value = answers[:, i] + side * self.half_widths[i]
                value = ops.clip(value, -1, 1) if label == "spin" else ops.power(10.0, value)
                results[label + suffix] = ops.where(strangeness <= 1, value, math.nan)
        return results

    def estimate(self, images: ArrayLike) -> dict[str, NDArray]:
        data, pixels = self.card.data, np.asarray(images, np.float32)
        shape = data.size, data.size, len(data.frequencies_ghz)
        if pixels.shape[1:] != shape or not len(pixels):
            raise KerrganError(f"images must be (n, {str(shape)[1:]}, not {pixels.shape}")
        if not np.isfinite(pixels).all():
            raise KerrganError("images must have no NaN or infinite pixels")
        parts = [
            self.predict_on_batch(pixels[i : i + _BATCH]) for i in range(0, len(pixels), _BATCH)
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def read_all(self, batches: Iterable[NDArray]) -> list[NDArray]:
        parts = [self.read(x[i : i + _BATCH]) for x in batches for i in range(0, len(x), _BATCH)]
        return [
            np.concatenate(list(map(ops.convert_to_numpy, p))) for p in zip(*parts, strict=True)
        ]

    def learn_familiar(self, traits: NDArray) -> None:
        """Set `strangeness`, a Mahalanobis distance, from the traits of familiar images."""
        centre, scale = traits.mean(axis=0), traits.std(axis=0) + 1e-3
        scaled = (traits - centre) / scale
        variances, directions = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        whitening = directions / np.sqrt(variances + 0.02) / scale[:, None]
        farthest = np.linalg.norm((traits - centre) @ whitening, axis=1).max()
        self.centre.assign(centre)
        self.whitening.assign(whitening / (_MARGIN * farthest))


def _flux_and_detail(images: Tensor) -> Tensor:
    """The logs of each frequency's flux, and of its share of detail at each scale."""

    def log_sum(x: Tensor) -> Tensor:
        return ops.log(ops.maximum(ops.sum(x, axis=(1, 2)), 1e-30))

    traits = [log_sum(images)]
    for _ in range(_SCALES):
        coarse = downsample(images)
        traits.append(log_sum(ops.square(images - upsample(coarse))) - log_sum(ops.square(images)))
        images = coarse
    return ops.concatenate(traits, axis=1)
