import json
import shutil

import numpy as np
import pytest
import toys
from keras import ops

import kerrgan
from kerrgan import KerrganError
from kerrgan.models.backend import never_alone


def assert_same(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5 * np.max(b))


def test_images_are_in_the_librarys_units(model):
    images = model.generate(0.3, n=40, seed=0)
    assert (images.shape, images.dtype) == ((40, 32, 32, 2), np.float32)
    assert images.sum(axis=(1, 2)).mean(axis=0) == pytest.approx([0.48, 0.33], rel=0.25)


def test_an_image_does_not_depend_on_its_batch(model):
    spins = np.linspace(-1, 1, 70)
    assert_same(model.generate(spins[:3], seed=5), model.generate(spins, seed=5)[:3])
    z = np.random.default_rng(0).standard_normal((70, model.latent_size))
    assert_same(model.generate(spins[69], z=z[69:]), model.generate(spins, z=z)[69:])
    assert not np.allclose(model.generate(0, seed=5), model.generate(0, seed=5 + 2**32))


@pytest.mark.parametrize(("count", "rows"), [(0, []), (1, [0, 0]), (2, [0, 1]), (3, [0, 1, 2])])
def test_only_a_lone_example_is_doubled(count, rows):
    assert np.array(never_alone(np.arange(count))).tolist() == rows


def test_one_spin_for_all_draws_what_a_spin_each_does(model):
    shared = model.generate(0.3, 3, 0, position_angle_deg=40)
    assert_same(
        shared, model.generate([0.3, 0.3, 0.3, 0], 4, 0, position_angle_deg=[40, 40, 40, 0])[:3]
    )


def test_the_ring_stays_in_place_where_matrix_products_are_rounded(monkeypatch):
    """NVIDIA's GPUs keep 11 bits of each factor by default."""

    def rounded(x):
        fraction, exponent = np.frexp(ops.convert_to_numpy(x))
        return np.ldexp(np.round(fraction * 2**11) / 2**11, exponent).astype(np.float32)

    model, spins = kerrgan.load("standin-rhigh5"), np.linspace(-1, 1, 8, dtype=np.float32)
    z = np.random.default_rng(0).standard_normal((8, model.latent_size), np.float32)
    exact, matmul = model.generate(spins, z=z), ops.matmul
    monkeypatch.setattr(ops, "matmul", lambda a, b: matmul(rounded(a), rounded(b)))
    assert 0 < np.percentile(abs(model([z, spins]).numpy() / exact - 1), 99) < 0.01


def test_stirring_moves_the_turbulence_and_leaves_the_bright_side(model):
    plain, stirred = (model.generate(0.9, 200, 0, stirred=each) for each in (False, True))
    assert_same(model.generate(0.9, 1, 0, stirred=True), stirred[:1])
    assert np.mean([np.allclose(*pair) for pair in zip(plain, stirred, strict=True)]) < 0.15
    true = toys.frames(0.9, 200, 0, 32)
    east = [images[:, :, :16].sum() / images.sum() for images in (stirred, true)]
    assert east[0] == pytest.approx(east[1], abs=0.03)  # had the mean turned too, it would be 0.5


def test_a_position_angle_turns_east_of_north(model):
    plain, turned = (model.generate(0.5, 2, 0, position_angle_deg=angle) for angle in (None, 90))
    np.testing.assert_allclose(turned, np.rot90(plain, -1, (1, 2)), atol=1e-4 * plain.max())


@pytest.mark.parametrize(
    "arguments",
    [
        {"spin": 1.01},
        {"spin": np.nan},
        {"spin": "high"},
        {"spin": [0, 0], "n": 3},
        {"spin": 0, "n": -1},
        {"spin": 0, "seed": 0.5},
        {"spin": 0, "z": np.zeros((1, 3))},
    ],
)
def test_bad_arguments_are_refused(model, arguments):
    with pytest.raises(KerrganError, match="must be"):
        model.generate(**arguments)


def test_a_damaged_or_foreign_model_gets_a_clear_error(run, tmp_path):
    folder = shutil.copytree(run / "model", tmp_path / "model")
    weights = bytearray((folder / "weights.npz").read_bytes())
    weights[len(weights) // 2] ^= 1
    (folder / "weights.npz").write_bytes(weights)
    with pytest.raises(KerrganError, match="damaged"):
        kerrgan.load(folder)
    np.savez(folder / "weights.npz", **{"weights/0": np.array([print])})
    with pytest.raises(KerrganError, match="damaged"):
        kerrgan.load(folder)
    later = json.loads((folder / "model.json").read_bytes())
    later["card"]["design"] = "later"
    np.savez(folder / "weights.npz")
    for record, cause in [
        ({"format": 1, "kind": "os.system"}, "unknown kind"),
        ({"format": 2}, "upgrade"),
        (later, "^the design 'later' is unknown: upgrade"),
    ]:
        (folder / "model.json").write_text(json.dumps(record))
        with pytest.raises(KerrganError, match=cause):
            kerrgan.load(folder)
