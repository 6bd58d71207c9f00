from dataclasses import replace

import numpy as np
import pytest
import toys

import kerrgan
from kerrgan.models.encoding import from_planes, to_planes
from kerrgan.models.faint import DeepEncoding, can_deepen
from kerrgan.train.images import ImageTask
from kerrgan.train.presets import PRESETS

FRAMES = toys.frames(0, 8, seed=0)
KNEE = 0.01 * FRAMES.max(axis=(0, 1, 2))


def test_the_scale_is_undone_over_eight_decades_and_is_training_s_above_the_knee():
    encoding = DeepEncoding(32, 1, 1, 16, 16)
    encoding.knee.assign([1e-5]), encoding.high.assign([20])
    knees = np.geomspace(1e-4, 1e4, 81, dtype="f4").reshape(1, 9, 9, 1)
    levels = encoding.compress(1e-5 * knees)
    decoded = from_planes(encoding.expand(to_planes(levels)))
    np.testing.assert_allclose(decoded, 1e-5 * knees, rtol=1e-5)
    np.testing.assert_allclose(levels[knees > 1], np.arcsinh(knees[knees > 1]), atol=0.03)


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        (FRAMES, True),
        (FRAMES * (FRAMES > 1e-3 * KNEE), True),
        (FRAMES + np.random.default_rng(0).normal(0, KNEE / 100, FRAMES.shape), False),
        (np.round(FRAMES / KNEE * 2.55) * KNEE / 2.55, False),
        (FRAMES + 2 * KNEE, False),
    ],
    ids=["smooth", "with zeros", "noisy", "eight bits", "bright throughout"],
)
def test_only_frames_that_fade_smoothly_are_deepened(images, expected):
    assert can_deepen(images, KNEE) == expected


def test_a_noisy_library_ends_with_a_model_that_keeps_its_negative_pixels(tmp_path):
    frames = toys.library(tmp_path, 32, 24)
    noise = np.random.default_rng(0).normal(0, 3e-5, frames._pixels.shape).astype("f4")
    frames = replace(frames, _pixels=frames._pixels + noise)
    task = ImageTask(frames, replace(PRESETS["fast"], widths=(6, 6, 6, 6)))
    task.finish()
    corners = task.product.generate(0, 64, seed=0)[:, :3, :3]
    assert (corners < 0).mean() == pytest.approx(0.5, abs=0.15)


def test_the_outskirts_have_no_holes_and_the_library_s_colour(model, snapshot):
    true = toys.frames(0, 100, seed=1, size=32)
    share = true.mean(axis=0)[..., 0] / true.mean(axis=0).max()
    faint = (share > 1e-4) & (share < 3e-3)

    def colour_error(images):
        colour = np.log(images[:, faint] + 1e-15) @ [-1.2, 1]  # the toy's has no scatter
        return abs(colour - np.log(true[:, faint]).mean(axis=0) @ [-1.2, 1]).mean()

    before, after = (each.generate(0, 100, 0) for each in (snapshot, model))
    assert (before[:, faint] == 0).mean() > 0.05
    assert after[:, faint].min() > 0
    assert colour_error(after) < 0.2 < 1 < colour_error(before)
    ratios = np.median(after[:, faint], axis=0) / np.median(true[:, faint], axis=0)
    assert np.median(ratios) == pytest.approx(1, abs=0.2)


def test_a_shipped_model_s_shadow_is_dark():
    images = kerrgan.load("standin-rhigh5").generate(0, 32, seed=0)
    assert np.median(images[:, 64:68, 62:66]) < 1e-5 * images.max()
