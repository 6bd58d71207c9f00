"""The last stage of training the default generator: see `kerrgan.models.calibration`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.library.library import Library, even_places
from kerrgan.models.backend import Tensor
from kerrgan.models.faint import DeepEncoding, can_deepen
from kerrgan.models.generator import ImageGenerator
from kerrgan.models.mean_maps import mean_modes, significant
from kerrgan.models.recipe import CALIBRATED
from kerrgan.models.spin_weights import blend
from kerrgan.train.batches import EncodedFrames, fitting_sample

_BATCH = 32
_MEAN_DRAWS, _COVARIANCE_DRAWS = 8, 32  # for each row of the grid, up to `_MOST_ROWS`
_MOST_ROWS, _MOST_FRAMES = 64, 2048


def calibrated(trained: ImageGenerator, frames: Library) -> ImageGenerator:
    """A new model, fitted to the training `frames`."""
    sample, knee = fitting_sample(frames), trained.encoding.knee.numpy()
    images = sample.images()
    plain, deep = CALIBRATED[trained.card.design]
    card = replace(trained.card, design=deep if can_deepen(images, knee) else plain)
    model = ImageGenerator.blank(card, card.networks().encoding())
    network, encoding, knots = model.network, model.encoding, trained.encoding.knots.numpy()
    network.trained.set_weights(trained.network.get_weights())
    network.spline.fit(knots)
    encoding.set_weights([*trained.encoding.get_weights(), *network.spline.get_weights()])
    if isinstance(encoding, DeepEncoding):
        network.shares.assign(encoding.deepen(images, sample.spins))

    rng, rows = np.random.default_rng(0), min(encoding.shape[0], _MOST_ROWS)

    def draw(stage: Callable[[Tensor, Tensor], Tensor], at: NDArray) -> Iterator[NDArray]:
        for part in _batches(at.astype(np.float32)):
            z = rng.standard_normal((len(part), model.latent_size), np.float32)
            yield ops.convert_to_numpy(stage(z, part))

    def mean(knot: float) -> NDArray:
        drawn = np.concatenate(list(draw(network.trained, np.full(_MEAN_DRAWS * rows, knot))))
        return significant(*mean_modes(drawn, np.full(len(drawn), 1 / len(drawn))), sure=3)

    network.means.assign(np.array([mean(knot) for knot in knots], np.float16))
    made = draw(network.centred, rng.choice(frames.spins, _COVARIANCE_DRAWS * rows))
    some = frames[even_places(len(frames), _MOST_FRAMES)]
    network.correlator.fit(made, _about_means(EncodedFrames(some, encoding), some.spins, knots))
    return model


def _about_means(frames: EncodedFrames, spins: NDArray, knots: NDArray) -> Iterator[NDArray]:
    """Batches of frames, less the least-squares mean at their spins."""
    weights = ops.convert_to_numpy(blend(spins.astype(np.float32), knots))
    shares, parts = np.linalg.pinv(weights), _batches(np.arange(len(spins)))
    means = sum(np.tensordot(shares[:, part], frames[part], 1) for part in parts)
    return (frames[part] - np.tensordot(weights[part], means, 1) for part in parts)


def _batches(rows: NDArray) -> list[NDArray]:
    return np.split(rows, range(_BATCH, len(rows), _BATCH))
