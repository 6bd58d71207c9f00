import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import toys
from hypothesis import settings

import kerrgan
from kerrgan import cli
from kerrgan.library import catalogue
from kerrgan.library.files import Files
from kerrgan.runtime import start_keras
from kerrgan.train.presets import PRESETS

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
os.environ.pop("TF_CONFIG", None)
if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has a core of its own
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ["KERAS_BACKEND"] = "tensorflow"
start_keras()


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Tests never touch the user's own libraries or datasets."""
    folder = tmp_path_factory.mktemp("home")
    os.environ.update(KERRGAN_HOME=str(folder / "kerrgan"), TFDS_DATA_DIR=str(folder / "tfds"))
    return folder


@pytest.fixture(scope="session")
def samples():
    """Other people's files, which are not ours to publish."""
    if not os.environ.get("KERRGAN_SAMPLES"):
        pytest.skip("KERRGAN_SAMPLES is not set")
    return Path(os.environ["KERRGAN_SAMPLES"])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `kerrgan ...` in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        outcome = Outcome(cli.run(list(map(str, arguments))), *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run


@pytest.fixture(scope="session")
def stacks(tmp_path_factory):
    return toys.write_stacks(tmp_path_factory.mktemp("data") / "toy")


@pytest.fixture(scope="session")
def training(stacks):
    """The arguments that trained `run`, but for --out."""
    return ["train", "--rhigh", "5", "--data", str(stacks), "--resolution", "32", "--kimg", "0.8"]


@pytest.fixture(scope="session")
def run(training, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "toy"
    assert cli.run([*training, "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def model(run):
    return kerrgan.load(run)


@pytest.fixture(scope="session")
def snapshot(model, stacks):
    """`model` as it was before calibration."""
    from kerrgan.train.images import ImageTask

    product = ImageTask(catalogue.open_library(Files(stacks, size=32)), PRESETS["fast"]).product
    product.network.set_weights(model.network.trained.get_weights())
    return product


@pytest.fixture(scope="session")
def tensorflow_gan():
    """Its losses and metrics still work, though the package itself no longer imports."""
    import sys
    from importlib import import_module, util
    from types import ModuleType, SimpleNamespace

    if not (spec := util.find_spec("tensorflow_gan")):
        pytest.skip("tensorflow-gan is not installed")
    for part in ["", ".python", ".python.eval", ".python.losses"]:
        module = sys.modules[f"tensorflow_gan{part}"] = ModuleType(f"tensorflow_gan{part}")
        module.__path__ = [spec.submodule_search_locations[0] + part.replace(".", "/")]
    # Its one use of tensorflow-probability, which no longer imports either, is this.
    sys.modules["tensorflow_probability"] = SimpleNamespace(
        stats=SimpleNamespace(covariance=lambda x: np.cov(x.numpy().T, bias=True))
    )
    return SimpleNamespace(
        losses=import_module("tensorflow_gan.python.losses.losses_impl"),
        metrics=import_module("tensorflow_gan.python.eval.classifier_metrics"),
    )
