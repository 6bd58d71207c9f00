"""A simple rival to a GAN: principal components and a Gaussian."""

import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray

from kerrgan.library.library import Library
from kerrgan.models.design import PolarDesign
from kerrgan.sky.resample import rotate

_FITTED_FRAMES = 1000
_KEPT_VARIANCE = 0.999
_BATCH = 64


class GaussianEmulator:
    """It has the plain polar encoding. That is simpler than the default model's own."""

    def __init__(self, training: Library, orientations_deg: tuple[int, ...] = (0,)) -> None:
        frames, data = training.thinned(_FITTED_FRAMES), training.provenance
        images, self.orientations_deg = frames.images(), orientations_deg
        design = PolarDesign((), data.size, images.shape[-1], len(np.unique(frames.spins)))
        self.encoding = design.encoding()
        self.encoding.fit(images, frames.spins, data)
        encoded = self.encoding.encode(images, frames.spins).reshape(len(frames), -1)
        self.centre = encoded.mean(axis=0)
        encoded = (encoded - self.centre) / np.float32(np.sqrt(len(frames)))
        variances, mixtures = np.linalg.eigh(encoded @ encoded.T)
        kept = np.cumsum(variances) >= (1 - _KEPT_VARIANCE) * variances.sum()
        self.components = mixtures[:, kept].T @ encoded  # each as long as its deviation

    def generate(self, spin: ArrayLike, n: int, seed: int, stirred: bool = False) -> NDArray:
        spins, rng = np.broadcast_to(spin, n).astype(np.float32), np.random.default_rng(seed)
        images = np.empty((n, self.encoding.size, self.encoding.size, self.encoding.channels), "f4")
        for start in range(0, n, _BATCH):
            part = spins[start : start + _BATCH]
            x = (
                self.centre
                + rng.standard_normal((len(part), len(self.components)), "f4") @ self.components
            )
            x = x.reshape(-1, *self.encoding.shape)
            if stirred:
                x = self.encoding.stir(x, rng.random(len(part), "f4"))
            images[start : start + _BATCH] = ops.convert_to_numpy(self.encoding.decode(x, part))
        for i, angle in enumerate(self.orientations_deg):
            turned = images[i :: len(self.orientations_deg)]
            turned[:] = rotate(turned, angle, (1, 2))
        return images
