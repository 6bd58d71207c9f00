import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from kerrgan.models.generator import BATCH

SPINS = np.float32([-1, 0.25, 1])


@pytest.fixture(scope="module")
def loaded(run):
    return tf.saved_model.load(str(run / "export/1"))


@pytest.fixture(scope="module")
def z(model):
    return np.random.default_rng(0).standard_normal((3, model.latent_size), np.float32)


def assert_same(a, b):
    np.testing.assert_allclose(np.reshape(a, b.shape), b, rtol=1e-4, atol=1e-5 * b.max())


def test_the_signatures_agree_with_python(loaded, model, z):
    assert_same(
        loaded.signatures["serving_default"](z=z, spin=SPINS)["image"], model.generate(SPINS, z=z)
    )
    seeds, angles = np.array([0, 7, 2**40]), np.float32([0, 30, 200])
    sampled = loaded.signatures["sample"](seed=seeds, spin=SPINS, position_angle=angles)["image"]
    for image, seed, spin, angle in zip(sampled, seeds, SPINS, angles, strict=True):
        assert_same(image, model.generate(spin, 1, int(seed), position_angle_deg=angle))
    assert loaded.signatures["sample"].structured_outputs["image"].shape == (None, 32, 32, 2)
    metadata = {name: value.numpy() for name, value in loaded.signatures["metadata"]().items()}
    assert (metadata["d"], metadata["pixel_uas"], metadata["origin"]) == (
        model.latent_size,
        5,
        b"images from toy",
    )
    assert metadata["frequencies_ghz"].tolist() == [230, 345]


@pytest.mark.parametrize("count", [0, 1, BATCH, BATCH + 1, 2 * BATCH + 1, (BATCH + 1) ** 2])
def test_a_request_of_any_size_is_answered_in_order(loaded, model, count):
    z = np.random.default_rng(0).standard_normal((count, model.latent_size), np.float32)
    images = loaded.signatures["serving_default"](z=z, spin=np.tanh(z[:, 0]))["image"]
    assert images.shape == (count, 32, 32, 2)
    if count:
        assert_same(images, model.generate(np.tanh(z[:, 0]), z=z))


def test_one_spin_and_one_angle_serve_a_whole_request(loaded, model):
    spin, angle, seeds = np.float32([0.3]), np.float32([40]), np.arange(BATCH + 1)
    z = np.random.default_rng(0).standard_normal((2 * BATCH + 1, model.latent_size), np.float32)
    served = loaded.signatures["serving_default"](z=z, spin=spin)["image"]
    assert_same(served, model.generate(0.3, z=z))
    sampled = loaded.signatures["sample"](seed=seeds, spin=spin, position_angle=angle)["image"]
    alone = [model.generate(0.3, 1, int(seed), position_angle_deg=40) for seed in seeds]
    assert_same(sampled, np.concatenate(alone))


@pytest.mark.parametrize("spins", [[0.3], [0.3] * 3])
def test_each_spin_keeps_its_own_gradient_though_they_are_equal(loaded, model, z, spins):
    def gradient(draw):
        spin = tf.Variable(spins)
        with tf.GradientTape() as tape:
            power = tf.reduce_sum(draw(tf.constant(z), spin * 1) ** 2)
        return tape.gradient(power, spin).numpy()

    served = gradient(lambda z, spin: loaded.signatures["serving_default"](z=z, spin=spin)["image"])
    np.testing.assert_allclose(served, gradient(lambda z, spin: model([z, spin])), rtol=1e-2)


@pytest.mark.parametrize("spin", [[0, 0, np.nan], [0, 1.001, 0], [0, 0], []])
def test_a_bad_spin_is_an_error(loaded, z, spin):
    with pytest.raises(tf.errors.InvalidArgumentError, match="spin"):
        loaded.signatures["serving_default"](z=z, spin=np.float32(spin))


def test_warm_up_requests_run_and_the_provenance_is_there(run, loaded):
    extra, warmed = run / "export/1/assets.extra", []
    for record in tf.data.TFRecordDataset(str(extra / "tf_serving_warmup_requests")):
        request = PredictionLog.FromString(record.numpy()).predict_log.request
        inputs = {name: tf.make_ndarray(value) for name, value in request.inputs.items()}
        assert loaded.signatures[request.model_spec.signature_name](**inputs)["image"].shape[0] == 1
        warmed.append(request.model_spec.signature_name)
    assert warmed == ["serving_default", "sample"]
    assert (
        json.loads((extra / "provenance.json").read_text())["data"]["origin"] == "images from toy"
    )


def test_each_export_adds_a_version(command, run, tmp_path):
    (tmp_path / "served/9").mkdir(parents=True)
    command("export", run, "served")
    assert sorted(path.name for path in (tmp_path / "served").glob("[!.]*")) == ["10", "9"]


@pytest.mark.skipif(sys.platform != "linux", reason="it names Linux's shared libraries")
def test_the_loader_of_tf_serving_runs_it(run, model, z, tmp_path):
    saved = SavedModel.FromString((run / "export/1/saved_model.pb").read_bytes())
    signature = saved.meta_graphs[0].signature_def["serving_default"]
    np.savez(
        tmp_path / "in.npz", **{signature.inputs["z"].name: z, signature.inputs["spin"].name: SPINS}
    )
    arguments = (
        run / "export/1",
        signature.outputs["image"].name,
        tmp_path / "in.npz",
        tmp_path / "out.npy",
    )
    subprocess.run(
        [sys.executable, Path(__file__).with_name("serving_loader.py"), *arguments], check=True
    )
    assert_same(np.load(tmp_path / "out.npy"), model.generate(SPINS, z=z))


@pytest.mark.skipif(
    not shutil.which("tensorflow_model_server"), reason="no tensorflow_model_server"
)
def test_a_real_server_answers(run, model):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        grpc, rest = a.getsockname()[1], b.getsockname()[1]
    flags = (
        f"--port={grpc}",
        f"--rest_api_port={rest}",
        "--model_name=toy",
        f"--model_base_path={run / 'export'}",
    )
    body = {
        "signature_name": "sample",
        "instances": [{"seed": 3, "spin": 0.5, "position_angle": 0}],
    }
    request = urllib.request.Request(
        f"http://127.0.0.1:{rest}/v1/models/toy:predict", json.dumps(body).encode()
    )
    opener, answer = urllib.request.build_opener(urllib.request.ProxyHandler({})), None
    with subprocess.Popen(["tensorflow_model_server", *flags]) as server:
        try:
            for _ in range(120):
                try:
                    answer = json.load(opener.open(request))
                    break
                except OSError:
                    time.sleep(0.5)
        finally:
            server.terminate()
    assert_same(answer["predictions"], model.generate(0.5, 1, 3))
