import sys

import numpy as np
import pytest

from kerrgan import KerrganError
from kerrgan.evaluate import distances, inception

RNG = np.random.default_rng(0)
REAL, MADE = (
    RNG.standard_normal((300, 12)),
    0.3 + RNG.standard_normal((300, 12)) @ RNG.uniform(0, 0.5, (12, 12)),
)


def test_fid_and_kid_match_tensorflow_gan(tensorflow_gan):
    import tensorflow as tf

    oracle, pair = tensorflow_gan.metrics, (tf.constant(REAL), tf.constant(MADE))
    assert distances.frechet_distance(REAL, MADE) == pytest.approx(
        float(oracle.frechet_classifier_distance_from_activations(*pair)), rel=1e-6
    )
    assert distances.kernel_distance(REAL, MADE) == pytest.approx(
        float(oracle.kernel_classifier_distance_from_activations(*pair)), rel=1e-6
    )


def test_fid_of_a_shift_is_its_square_even_with_fewer_frames_than_features():
    assert distances.frechet_distance(REAL[:5], REAL[:5] + 2) == pytest.approx(48)


def test_precision_and_recall_tell_a_narrow_generator_from_a_wild_one():
    other = np.random.default_rng(1).standard_normal(REAL.shape)
    assert distances.precision_and_recall(REAL, 0.2 * other) == pytest.approx((1, 0), abs=0.05)
    assert distances.precision_and_recall(REAL, 4 * other) == pytest.approx((0, 1), abs=0.05)


def test_a_missing_extra_is_told_before_training_starts(command, stacks, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    told = command("train", "--rhigh", 5, "--data", stacks, "--preset", "paper", status=1).err
    assert "pip install '.[inception]'" in told
    assert not (tmp_path / "runs").exists()


def test_inception_recognises_a_photograph():
    import matplotlib.cbook
    import matplotlib.image
    from keras import ops

    try:
        weights = inception.fetch_weights()
    except KerrganError as error:
        pytest.skip(str(error))
    photograph = matplotlib.image.imread(
        matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    )
    features = inception.network().predict_on_batch(
        ops.image.resize(photograph[None] / 127.5 - 1, (299, 299))
    )
    logits = features[0] @ weights["fc.weight"].T + weights["fc.bias"]
    assert logits.argmax() == 652  # a military uniform
    assert np.exp(logits.max()) / np.exp(logits).sum() > 0.3  # of 1,000 classes
