import numpy as np
import pytest
import toys

from kerrgan.library.library import Provenance
from kerrgan.models.design import PolarDesign, ProgressiveDesign
from kerrgan.sky.ring import find_ring

DATA = Provenance("toy", "toy", 160.0, (230.0, 345.0), size=64)


def fitted(design, images, spins, data=DATA):
    encoding = design((), data.size, images.shape[-1], len(set(spins))).encoding()
    encoding.fit(images, spins, data)
    return encoding


@pytest.mark.parametrize("design", [PolarDesign, ProgressiveDesign])
@pytest.mark.parametrize("flux", [1e-6, 1, 1e5])
def test_frames_come_back_in_their_own_units(design, flux):
    images = flux * toys.frames(0.5, 16, seed=0)
    images[:, :8] = 0
    images[:, -8:] = -0.002 * images.max()
    spins = np.full(16, 0.5, np.float32)
    encoding = fitted(design, images, spins)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    np.testing.assert_allclose(decoded.sum(axis=(1, 2)), images.sum(axis=(1, 2)), rtol=0.02)
    assert np.std(decoded - images) < 0.1 * np.std(images)


def test_between_two_spins_there_is_one_ring_halfway():
    rings = [
        toys.crescent(radius=18 + 4 * a, width=1, east=-4 * a)
        + 2 * toys.crescent(radius=25, width=12)
        for a in (0, 1)
    ]
    images = (
        np.repeat(rings, 4, axis=0)[..., None]
        * np.linspace(0.9, 1.1, 8, dtype="f4")[:, None, None, None]
    )
    encoding = fitted(
        PolarDesign, images, np.repeat([0.0, 0.8], 4), Provenance("toy", "toy", 160.0, (230.0,))
    )
    middle = np.asarray(encoding.decode(np.zeros((1, *encoding.shape), "f4"), np.float32([0.4])))[
        0, ..., 0
    ]
    assert np.array(find_ring(middle)) * 1.25 == pytest.approx([2, 0, 20], abs=0.2)
    assert middle.max() > 0.85 * np.mean(
        [ring.max() for ring in rings]
    )  # two rings would each be faint


def test_frames_with_no_ring_are_encoded_too():
    images = np.array([toys.crescent(64, 0, width, east=20) for width in range(10, 16)])[..., None]
    encoding, spins = fitted(PolarDesign, images, np.zeros(6)), np.zeros(6, np.float32)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    np.testing.assert_allclose(decoded, images, atol=0.02 * images.max())
