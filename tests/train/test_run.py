import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import toys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import kerrgan
from kerrgan.library import catalogue
from kerrgan.library.files import Files
from kerrgan.storage import exclusive
from kerrgan.train.batches import batch_rows
from kerrgan.train.images import ImageTask
from kerrgan.train.presets import PRESETS
from kerrgan.train.run import Run


def test_a_run_records_what_it_was(run):
    record = json.loads((run / "run.json").read_text())
    assert record["settings"]["kimg"] == 0.8
    assert record["library"]["origin"] == "images from toy"
    assert {"kerrgan", "keras", "tensorflow"} <= record["versions"].keys()
    tags = EventAccumulator(str(run / "logs")).Reload().Tags()
    assert {"loss/wasserstein", "validation/score"} <= set(tags["scalars"])
    assert tags["images"] == ["samples"]
    assert (run / "samples.png").stat().st_size > 10_000


def test_the_model_is_the_best_snapshot(run, snapshot, stacks):
    frames = catalogue.open_library(Files(stacks, size=32))
    score = ImageTask(frames, PRESETS["fast"]).selector.score(snapshot.generate)
    assert score == pytest.approx(min(score for _, score in Run(run).restore().scores), rel=1e-4)


def test_test_frames_and_a_held_out_spin_touch_nothing(tmp_path):
    frames = toys.library(tmp_path / "toy", 32, 24)
    pixels = np.array(frames._pixels)
    pixels[(frames.labels["split"] == "test") | (frames.spins == 0)] = np.nan
    task = ImageTask(replace(frames, _pixels=pixels).without_spin(0), PRESETS["fast"])
    assert task.product.card.spins == (-0.9, 0.9)
    assert all(np.isfinite(task.begin_step(step)[0]).all() for step in range(10))
    assert np.isfinite(task.score())


def test_each_pass_shows_every_frame_once():
    shown = np.concatenate([batch_rows(step, 4, 10, seed=0) for step in range(5)])
    assert sorted(shown[:10]) == sorted(shown[10:]) == list(range(10))
    assert list(shown[:10]) != list(shown[10:])


def test_other_settings_or_data_never_continue_a_run(command, training, run, tmp_path):
    assert "seed is 0, not 1" in command(*training, "--out", run, "--seed", 1, status=1).err
    other = toys.write_stacks(tmp_path / "other", count=20)
    assert "whose data is" in command(*training, "--out", run, "--data", other, status=1).err
    assert "holds other files" in command(*training, "--out", other, status=1).err
    assert "already finished" in command(*training, "--out", run).out


def test_a_run_with_no_work_to_lose_gives_way(run, tmp_path):
    stopped = Run(tmp_path)
    shutil.copy(run / "run.json", tmp_path)
    with stopped.claimed({"seed": 1}):
        assert stopped.record()["settings"] == {"seed": 1}


@pytest.mark.parametrize("text", ['{"format": 2}', '{"another": "program"}', "{"])
def test_a_run_json_that_is_not_ours_is_left_alone(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(kerrgan.KerrganError), Run(tmp_path).claimed({"seed": 1}):
        pass
    assert (tmp_path / "run.json").read_text() == text


def test_two_processes_cannot_share_a_run(command, training, tmp_path):
    with exclusive(tmp_path / "busy"):
        assert "another process" in command(*training, "--out", tmp_path / "busy", status=1).err


def test_a_damaged_checkpoint_falls_back_on_the_one_before(run, tmp_path, caplog):
    copy = Run(shutil.copytree(run, tmp_path / "copy"))
    older, newer = sorted(copy.folder.glob("checkpoint-*"))
    newer.write_bytes(newer.read_bytes()[:-100])
    assert copy.restore().step == int(older.stem[-9:])
    assert "damaged" in caplog.text
    older.write_bytes(b"")
    with pytest.raises(kerrgan.KerrganError, match="every checkpoint"):
        copy.restore()


def test_a_loss_that_is_not_finite_stops_with_a_good_checkpoint(
    command, training, monkeypatch, tmp_path
):
    begin = ImageTask.begin_step

    def poisoned(task, step):
        x, spins = begin(task, step)
        return x * (np.nan if step == 3 else 1), spins

    monkeypatch.setattr(ImageTask, "begin_step", poisoned)
    assert "diverged at step 3" in command(*training, "--out", "bad", status=1).err
    kept = Run(tmp_path / "bad").restore()
    assert kept.step == 1
    assert all(np.isfinite(array).all() for array in kept.state)


def test_a_full_disk_loses_nothing(run, tmp_path, monkeypatch):
    copy = Run(shutil.copytree(run, tmp_path / "copy"))
    progress, before = copy.restore(), sorted(copy.folder.iterdir())

    def full(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    with pytest.raises(OSError, match="No space"):
        copy.save(replace(progress, step=progress.step + 1))
    assert sorted(copy.folder.iterdir()) == before
    assert copy.restore().step == progress.step


def test_every_rhigh_is_trained_and_one_spin_and_frequency_are_enough(command, tmp_path, run):
    folder = toys.write_stacks(tmp_path / "two", spins=[0.3], rhighs=(1, 10), count=12)
    data = "--data", folder, "--resolution", 32, "--select", "frequency=230"
    command("train", "--rhigh", 1, *data, "--kimg", 0.01, "--init", run)
    told = command("train", "--rhigh", "all", *data, "--kimg", 0.01, "--init", run).out
    assert told.count("already finished") == 1
    tuned, start = kerrgan.load("runs/rhigh10"), kerrgan.load(run)
    assert tuned.generate(0.3, 2, 0).shape == (2, 32, 32, 1)
    kernels = (each.network.trained.convs[1].kernel.numpy() for each in (tuned, start))
    np.testing.assert_allclose(*kernels, atol=0.05)  # from scratch they would differ by about 1
