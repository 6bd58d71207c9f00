import json
import re
import shutil

import numpy as np
import pytest
import toys

from kerrgan.evaluate import regression
from kerrgan.evaluate.assessment import Assessment
from kerrgan.evaluate.ground import Ground
from kerrgan.evaluate.report import write_report
from kerrgan.evaluate.rival import GaussianEmulator
from kerrgan.library import catalogue
from kerrgan.library.files import Files


def test_the_report_stands_alone_and_names_stay_text(command, run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "<script>$x$")
    arguments = "evaluate", folder, "--regression", "--seeds", 1, "--kimg", 0.05
    told = command(*arguments).out
    assert told.startswith("Data: images from toy")
    assert told.count("Fitting") == 4
    page = (folder / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;$x$" in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    metrics = json.loads((folder / "metrics.json").read_text(), parse_constant=pytest.fail)
    assert [at["reference_frames"] for at in metrics["spins"]] == [3, 3, 3]
    assert list(metrics["regression"]["idealised"]["tests"]["trained spins"]) == [
        "TRTR",
        "TSTR",
        "T(S+R)TR",
        "T(PCA+R)TR",
    ]
    assert "Fitting" not in command(*arguments).out  # finished fits are kept


def test_one_spin_is_told_what_it_cannot_support(command, tmp_path):
    folder = toys.write_stacks(tmp_path / "one", spins=[0.3])
    command("train", "--rhigh", 5, "--data", folder, "--resolution", 32, "--kimg", 0.01)
    outcome = command("evaluate", "runs/rhigh5", "--regression")
    assert re.search(r"spin response +unsupported .* one spin", outcome.out)
    assert "cannot support the regression" in outcome.err
    assert "only the stand-in" in command("evaluate", "runs/rhigh5", "--fresh", 20, status=1).err
    toys.write_stacks(folder, spins=[0.3], count=30)
    catalogue.open_named("one")  # which rebuilds it
    assert "no longer holds the frames" in command("evaluate", "runs/rhigh5", status=1).err


def test_a_held_out_spin_leads_the_report(model, tmp_path):
    folder = toys.write_stacks(tmp_path / "more", spins=(-0.9, 0.0, 0.5, 0.9))
    ground = Ground.of(model, catalogue.open_library(Files(folder, size=32)))
    assert 0.5 not in ground.training.spins
    assert {name: len(frames) for name, frames in ground.tests().items()} == {
        "trained spins": 9,
        "held-out spin": 24,
    }
    metrics = write_report(Assessment.of("toy", model, ground), tmp_path)
    assert metrics["checks"][0]["name"] == "unseen spin"
    assert metrics["spins"][2]["error"] == metrics["error"]["unseen"]
    assert metrics["distances"]["unseen"].keys() == {"generated", "rival", "training"}


def test_the_rival_has_the_training_frames_mean_and_deviation(tmp_path):
    training = toys.library(tmp_path / "toy", memory=0).split("train")
    made, real = GaussianEmulator(training).generate(0.9, 300, 0), training.with_spin(0.9).images()
    assert made.sum(axis=(1, 2)).mean(axis=0) == pytest.approx(
        real.sum(axis=(1, 2)).mean(axis=0), rel=0.02
    )
    assert made.std(axis=0).sum() == pytest.approx(real.std(axis=0).sum(), rel=0.1)


def test_scores_are_means_over_seeds_and_one_spin_has_no_r2():
    spins = np.array([-1.0, 1])
    scores = regression.summarise(spins, np.array([spins + 0.1, spins + 0.3]))
    assert scores["r2"] == pytest.approx({"mean": 0.95, "error": 0.04})
    assert scores["bias"] == pytest.approx({"mean": 0.2, "error": 0.1})
    assert "r2" not in regression.summarise(np.ones(2), np.ones((2, 2)))
