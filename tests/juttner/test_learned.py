import numpy as np
import pytest
import tensorflow as tf
from scipy import stats

import kerrgan
from kerrgan import KerrganError, juttner
from kerrgan.juttner import accuracy, learned

UNSEEN = np.geomspace(1.1e-3, 900, 20)


def test_the_shipped_generator_meets_its_targets_at_unseen_temperatures():
    errors = accuracy.transport_errors(learned.load_weights("juttner"), UNSEEN)
    assert errors["cdf"].max() < 5e-4
    assert errors["mean"].max() < 0.002
    assert errors["tail_quantile"].max() < 0.02


def test_its_draws_follow_the_law():
    thetas = np.resize(UNSEEN, 50_000)
    draws = juttner.sample(thetas, seed=0, method="gan")
    assert stats.kstest(juttner.cdf(draws, thetas), "uniform").pvalue > 0.001


def test_it_refuses_a_temperature_outside_its_range(command, tmp_path):
    with pytest.raises(KerrganError, match=r"from 0.001 to 1000"):
        juttner.sample(2000, 1, method="gan")
    command("export", "juttner", "served")
    loaded = tf.saved_model.load(str(tmp_path / "served/1"))
    serve, z, theta = (
        loaded.signatures["serving_default"],
        np.float32([-2, 0, 3]),
        np.float32([0.001, 1, 1000]),
    )
    np.testing.assert_allclose(
        serve(z=z, theta=theta)["energy"], juttner.ppf(stats.norm.cdf(z), theta), rtol=0.005
    )
    with pytest.raises(tf.errors.InvalidArgumentError, match="theta must be from"):
        serve(z=z, theta=2 * theta)


def test_its_graph_has_no_matrix_product_for_a_gpu_to_round():
    model, spec = kerrgan.load("juttner"), tf.TensorSpec([None])
    graph = tf.function(lambda *inputs: model(list(inputs))).get_concrete_function(spec, spec).graph
    kinds = {operation.type for operation in graph.get_operations()}
    assert "Tanh" in kinds
    assert not [kind for kind in kinds if "MatMul" in kind or kind == "Einsum"]


def test_training_improves_the_conditional_generator(command):
    from kerrgan.models.juttner_transport import TransportGenerator

    command("train-juttner", "--steps", 400)
    model = kerrgan.load("runs/juttner")
    before, after = (
        accuracy.transport_errors(each.numpy_weights(), UNSEEN)["cdf"].max()
        for each in (TransportGenerator(model.gates, model.hinges), model)
    )
    assert after < before / 3


def test_the_papers_gan_has_its_shape_and_serves_one_temperature(command, tmp_path):
    command("train-juttner", "--preset", "paper", "--theta", 0.6, "--steps", 10, "--out", "run")
    shapes = [w.shape for w in kerrgan.load("run").get_weights() if w.ndim == 2]
    assert shapes == [(100, 400), (400, 400), (400, 100)]
    assert (juttner.sample(0.6, 250, 0, "gan", "run") > 0).sum() == 250
    with pytest.raises(KerrganError, match=r"0.6 alone"):
        juttner.sample(0.4, 1, 0, "gan", "run")
    assert (tmp_path / "run/export/1/saved_model.pb").exists()


def test_block_tests_see_what_the_papers_test_misses():
    true = juttner.sample(0.4, 50_000, 0).reshape(-1, 100)
    honest, collapsed = (
        accuracy.block_tests(blocks, 0.4) for blocks in (true, true[:1] * (1 + true / 100))
    )
    assert honest["mean_block_p"] == pytest.approx(0.5, abs=0.05)
    assert honest["pooled_p"] > 0.01
    assert collapsed["mean_block_p"] > 0.05
    assert collapsed["pooled_p"] < 1e-9
    assert collapsed["output_spread"] < 0.1
