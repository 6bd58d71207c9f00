"""The report must be able to fail, and for the right reason."""

import numpy as np
import pytest
import toys
from scipy import ndimage

from kerrgan.evaluate.checks import run_checks
from kerrgan.evaluate.evidence import GENERATED, gather


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return toys.library(
        tmp_path_factory.mktemp("checks") / "toy", count=101, spins=(-0.9, 0.0, 0.4, 0.9)
    )


def verdicts(make, training, reference, **options):
    evidence = gather({GENERATED: make}, training, reference, count=60, **options)
    return {check.name: check.verdict for check in run_checks(evidence)}


def failures(library, make):
    found = verdicts(make, library.split("train"), library.split("test"))
    return {name for name, verdict in found.items() if verdict == "fail"}


def honest(spin, n, seed):
    return toys.frames(spin, n, seed + 100)


def test_the_true_process_fails_nothing(library):
    assert failures(library, honest) == set()


def test_enough_frames_make_it_pass_and_too_few_leave_it_open(library, tmp_path):
    plenty = toys.library(
        tmp_path / "fresh", count=200, spins=(-0.9, 0.0, 0.4, 0.9), memory=0, seed=1
    )
    found = verdicts(honest, library.split("train"), plenty, stride=10)
    assert set(found.values()) == {"pass", "unsupported"}, found
    assert (
        "inconclusive"
        in verdicts(honest, library.split("train"), library.split("test")[::6]).values()
    )


def test_a_collapsed_generator(library):
    found = failures(
        library,
        lambda spin, n, seed: honest(spin, 1, 0) + 0.05 * (honest(spin, n, 1) - honest(spin, 1, 0)),
    )
    assert "diversity" in found
    assert "novelty" not in found


@pytest.mark.parametrize("turn_deg", [0, 37])
def test_one_that_copies_training_frames(library, turn_deg):
    def copier(spin, n, seed):
        frames = library.split("train").with_spin(spin)[:n].images()
        return 1.02 * ndimage.rotate(frames, turn_deg, (1, 2), reshape=False)

    found = failures(library, copier)
    assert "novelty" in found
    assert turn_deg or found == {"novelty"}


def test_a_blurred_one(library):
    found = failures(
        library, lambda *asked: ndimage.gaussian_filter(honest(*asked), (0, 0.8, 0.8, 0))
    )
    assert "power spectrum" in found
    assert not found & {"novelty", "flux and size", "spin response", "closure phase"}


def test_a_checkerboarded_one(library):
    pattern = 1 + 0.04 * (-1.0) ** np.indices((64, 64, 1), np.float32).sum(axis=0)
    found = failures(library, lambda *asked: honest(*asked) * pattern)
    assert "grid pattern" in found
    assert found <= {"grid pattern", "power spectrum"}


def test_a_mirrored_one(library):
    found = failures(library, lambda *asked: honest(*asked)[:, ::-1])
    assert "spiral pitch" in found
    assert not found & {"novelty", "flux and size", "ring", "blurred ring"}


def test_one_that_ignores_spin(library):
    found = failures(library, lambda spin, n, seed: honest(0.1, n, seed))
    assert "spin response" in found
    assert "novelty" not in found


def test_one_that_snaps_to_trained_spins_fails_only_where_it_was_not_trained(library):
    training = library.without_spin(0.4).split("train")
    reference = library[(library.labels["split"] == "test") | (library.spins == 0.4)]
    found = verdicts(lambda spin, n, seed: honest(0.9 * round(spin), n, seed), training, reference)
    assert next(iter(found)) == "unseen spin"
    assert [name for name, verdict in found.items() if verdict == "fail"][:1] == ["unseen spin"]
    assert found["ring"] != "fail"
