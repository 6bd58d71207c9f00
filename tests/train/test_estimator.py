import csv
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import tensorflow as tf
import toys
from scipy import ndimage

import kerrgan
from kerrgan import cli
from kerrgan.models.observation import Observation, quarter_turned, transform
from kerrgan.train.estimator import EstimatorTask
from kerrgan.train.presets import ESTIMATOR, SETTINGS


@pytest.fixture(scope="module")
def regressor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimator")
    data = toys.write_stacks(
        folder / "five", spins=np.linspace(-0.8, 0.8, 5).round(1), rhighs=(1, 10), count=30
    )
    arguments = [
        "--rhigh",
        "all",
        "--data",
        data,
        "--resolution",
        32,
        "--kimg",
        5,
        "--out",
        folder / "run",
    ]
    assert cli.run(["train-regressor", *map(str, arguments)]) == 0
    return folder / "run"


def test_it_estimates_a_spin_that_it_never_saw(regressor):
    estimator = kerrgan.load(regressor)
    found = estimator.estimate(toys.frames(0.6, 40, 99, 32))
    assert found["spin"].mean() == pytest.approx(0.6, abs=0.12)
    assert np.mean((found["spin_low"] < 0.6) & (found["spin_high"] > 0.6)) > 0.8
    assert (found["rhigh_high"] / found["rhigh_low"] > 5).all()  # the toy's R_high changes nothing
    assert estimator.card.calibration["spin"]["coverage"] > 0.7


def test_a_slight_blur_does_not_move_the_answer(regressor):
    sharp, estimator = toys.frames(-0.4, 20, 99, 32), kerrgan.load(regressor)
    soft = ndimage.gaussian_filter(sharp, (0, 0.5, 0.5, 0))
    before, after = (estimator.estimate(images)["spin"].mean() for images in (sharp, soft))
    assert after == pytest.approx(before, abs=0.04)


def test_the_command_and_the_savedmodel_agree_and_decline_strange_images(
    command, regressor, tmp_path
):
    sharp = toys.frames(-0.4, 1, 99, 32)[0]
    images = np.array([sharp, ndimage.gaussian_filter(sharp, (2, 2, 0)), 10 * sharp])
    for i, image in enumerate(images):
        for channel, ghz in enumerate((230, 345)):
            np.save(tmp_path / f"seen_{ghz}GHz_frame{i}.npy", image[..., channel])
    rows = list(
        csv.DictReader(
            command(
                "estimate", regressor, *sorted(tmp_path.glob("*.npy")), "--fov-uas", 160
            ).out.splitlines()
        )
    )
    assert [row["note"][:8] for row in rows] == ["", "declined", "declined"]
    assert [row["spin"] for row in rows[1:]] == ["", ""]
    loaded = tf.saved_model.load(str(regressor / "export/1"))
    served = loaded.signatures["serving_default"](image=images)["spin"].numpy()
    np.testing.assert_allclose(served, [float(rows[0]["spin"]), np.nan, np.nan], atol=1e-3)

    command("estimate", regressor, *tmp_path.glob("*frame2.npy"), "--fov-uas", 160, status=3)
    told = command("estimate", regressor, "seen_230GHz_frame0.npy", "--fov-uas", 160, status=1).err
    assert "one image at each of 230 and 345 GHz" in told


@pytest.mark.parametrize(("setting", "stirred"), [("jittered", True), ("observed", False)])
def test_generated_frames_are_stirred_unless_they_will_be_blurred(tmp_path, setting, stirred):
    generator = Mock(generate=Mock(return_value=np.zeros((1, 32, 32, 2))), card=Mock(rhigh=5))
    recipe = replace(ESTIMATOR, setting=SETTINGS[setting])
    EstimatorTask(toys.library(tmp_path / "toy", 32, 12), recipe, [generator])
    assert generator.generate.call_args.kwargs == {"stirred": stirred}


def test_the_idealised_setting_only_turns_by_quarters():
    image = toys.frames(0, 1, 0, 32)[0]
    seen = np.asarray(
        Observation(SETTINGS["idealised"], 5)(np.array([image] * 32), [0, np.arange(32)])
    )
    errors = np.array([[abs(x - np.rot90(image, k)).max() for k in range(4)] for x in seen])
    assert not errors.min(axis=1).any()
    assert set(errors.argmin(axis=1)) == {0, 1, 2, 3}


def test_quarter_turns_go_the_same_way_as_other_turns():
    images, quarters = toys.frames(0, 4, 0, 32).astype(np.float32), np.arange(4, dtype=np.int32)
    turned = transform(images, np.float32(np.pi / 2 * quarters))
    np.testing.assert_allclose(quarter_turned(images, quarters), turned, atol=1e-4 * images.max())


def test_the_observed_setting_shifts_scales_and_blurs_as_far_as_it_says():
    from kerrgan.evaluate.ring import ring_statistics

    rings = np.array([toys.crescent(radius=35, width=1.5)] * 200)[..., None]
    seen = np.asarray(Observation(SETTINGS["observed"], 1.25)(rings, [0, np.arange(200)]))[..., 0]
    found = ring_statistics(seen, 1.25)
    for values, low, high, slack in [
        (seen.sum(axis=(1, 2)), 0.9, 1.1, 0.01),
        (found["ring_east_uas"], -10, 10, 0.5),
        (found["ring_diameter_uas"], 60.5, 75, 0.7),
        (found["ring_width_uas"], 20.5, 20.8, 0.5),
    ]:
        assert (values.min(), values.max()) == pytest.approx((low, high), abs=slack)
