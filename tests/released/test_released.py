"""What releases stored: a library, a run after its first step, and the model it ended with."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kerrgan
from kerrgan.library.library import Library
from kerrgan.models import ring_place
from kerrgan.train import job
from kerrgan.train.images import ImageTask
from kerrgan.train.presets import PRESETS

RELEASES = Path(__file__).parent
STORED = RELEASES / "0.1.0"  # its library serves every release's run
DRAWN = {  # the fluxes and some pixels of two images
    "0.1.0": (
        [0.45229, 0.30917, 0.44119, 0.30243],
        [0.0020886, 0.0035555, 0.00032158, 0.0012108, 0.0063983, 0.0022301],
    ),
    "0.2.0": (
        [0.39734, 0.26326, 0.40983, 0.27584],
        [0.0017487, 0.0028421, 0.00024011, 0.0012476, 0.0061847, 0.0022233],
    ),
    "0.4.0": (
        [0.42125, 0.28052, 0.44942, 0.30489],
        [0.0019099, 0.0026232, 0.00028056, 0.0015803, 0.0068496, 0.0023983],
    ),
    "0.5.0": (
        [0.41592, 0.27637, 0.44892, 0.30474],
        [0.0019142, 0.0026581, 0.00028309, 0.0015838, 0.0069044, 0.0025017],
    ),
}
RECIPE = replace(PRESETS["fast"], widths=(6, 6, 6, 6), kimg=0.032)


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setattr(job, "_export", lambda run: None)
    return Library.open(STORED / "library")


@pytest.mark.parametrize("release", DRAWN)
def test_a_model_draws_what_it_always_has(release):
    images = kerrgan.load(RELEASES / release / "model").generate([-0.7, 0.64], seed=0)
    fluxes, pixels = DRAWN[release]
    assert images.sum(axis=(1, 2)).ravel() == pytest.approx(fluxes, rel=1e-3)
    assert images[:, 16, 8:14:2, 0].ravel() == pytest.approx(pixels, rel=1e-3)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])  # later runs are stored as 0.2.0's are
def test_a_run_resumes_to_its_own_end_even_if_fitting_has_changed(
    release, library, tmp_path, monkeypatch
):
    places, stored = ring_place.ring_places, RELEASES / release
    monkeypatch.setattr(ring_place, "ring_places", lambda *given: places(*given) + 2)
    monkeypatch.setattr(ImageTask, "finish", lambda task: None)  # these releases had no such stage
    run = job.train_generator(library, 5, RECIPE, shutil.copytree(stored / "run", tmp_path / "run"))
    models = kerrgan.load(run.model), kerrgan.load(stored / "model")
    resumed, unbroken = (model.generate(0.3, 8, 0) for model in models)
    assert np.std(resumed - unbroken) < 1e-3 * np.std(unbroken)


def test_a_run_resumes_though_the_zoo_model_that_started_it_is_replaced(library, tmp_path):
    folder = shutil.copytree(STORED / "run", tmp_path / "run")
    record = json.loads((folder / "run.json").read_bytes())
    record["settings"]["init"] = "635f9b01c43cd135"
    (folder / "run.json").write_text(json.dumps(record))
    with pytest.raises(kerrgan.KerrganError, match="whose init is"):
        job.train_generator(library, 5, RECIPE, folder, init="standin-rhigh1")
    assert job.train_generator(library, 5, RECIPE, folder, init="standin-rhigh5").model.exists()


@pytest.mark.parametrize("release", ["0.2.0", "0.4.0", "0.5.0"])
def test_an_earlier_model_starts_a_run_that_ends_calibrated(release, library, tmp_path):
    start = RELEASES / release / "model"
    tuned = kerrgan.load(job.train_generator(library, 5, RECIPE, tmp_path, init=str(start)).model)
    before = kerrgan.load(start).network
    kernels = (
        n.convs[1].kernel for n in (tuned.network.trained, getattr(before, "trained", before))
    )
    np.testing.assert_allclose(*kernels, atol=0.05)


def test_a_model_starts_a_new_run(library, tmp_path):
    run = job.train_generator(library, 5, RECIPE, tmp_path / "run", init=str(STORED / "model"))
    kernels = (kerrgan.load(m).network.mixers[1].kernel for m in (run.model, STORED / "model"))
    np.testing.assert_allclose(*kernels, atol=0.05)  # from scratch they would differ by about 1
