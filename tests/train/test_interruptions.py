"""Real processes, really killed. The same command must then end as an unbroken run does."""

import json
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import steps
import toys

import kerrgan
from kerrgan.errors import StoppedError
from kerrgan.train import loop
from kerrgan.train.images import ImageTask
from kerrgan.train.run import Run

SABOTAGED = """
import os, pkgutil, sys
from kerrgan import cli, runtime
from kerrgan.train import devices
runtime.start_keras(devices.cluster)
from kerrgan.train import loop
loop._CHECKPOINT_SECONDS = 0.2
owner, name, calls, number, *arguments = sys.argv[1:]
owner, left = pkgutil.resolve_name(owner), int(calls)
original = getattr(owner, name)

def sabotaged(*args, **kwargs):
    global left
    result, left = original(*args, **kwargs), left - 1
    if left == 0:
        os.kill(os.getpid(), int(number))
    return result

setattr(owner, name, sabotaged)
sys.exit(cli.run(arguments))
"""
STEP = "kerrgan.train.images:ImageTask", "begin_step"
MOMENTS = np.random.default_rng(0).integers(5, 25, 3).tolist()


def start(arguments, place=STEP, calls=0, number=signal.SIGKILL, **env):
    """Run a command, and signal it just after its `calls`th call of a function."""
    command = [sys.executable, "-c", SABOTAGED, *map(str, [*place, calls, int(number), *arguments])]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=os.environ | env, text=True, **pipes)


def finish(process):
    try:
        told = process.communicate(timeout=240)[0]
    finally:
        process.kill()
    return process.returncode, told


def test_kills_at_any_moment_change_nothing(command, training, model, tmp_path):
    arguments = [*training, "--out", tmp_path / "run"]
    status, told = finish(start(arguments, STEP, MOMENTS[0], signal.SIGTERM))
    assert (status, Run(tmp_path / "run").restore().step) == (143, MOMENTS[0]), told
    for place, calls in [
        (STEP, MOMENTS[1]),
        (("numpy", "savez"), 1),  # a checkpoint is written, but not yet in its place
        (("kerrgan.export.savedmodel", "_write_warm_up"), 1),
    ]:
        status, told = finish(start(arguments, place, calls, TQDM_DISABLE="1"))  # as in a batch job
        assert status == -signal.SIGKILL, told
    assert not (tmp_path / "run/export/1").exists()

    command(*arguments)
    for resumed, unbroken in zip(
        kerrgan.load(tmp_path / "run").get_weights(), model.get_weights(), strict=True
    ):
        np.testing.assert_array_equal(resumed, unbroken)
    assert (tmp_path / "run/export/1/saved_model.pb").exists()
    assert not list((tmp_path / "run").rglob(".partial-*"))


def test_a_stop_during_a_fade_changes_nothing(tmp_path):
    frames = toys.library(tmp_path / "toy", 128, 12, spins=(0.5,))
    recipe = replace(steps.RECIPES["paper"], kimg=0.53, critic_steps=1, extractor="physical")

    def train_until(stop, folder):
        task = ImageTask(frames, recipe)
        begin = task.begin_step
        task.step_costs = lambda: np.ones(task.steps)
        task.begin_step = lambda step: (
            step + 1 == stop and signal.raise_signal(signal.SIGINT),
            begin(step),
        )[1]
        with pytest.raises(StoppedError):
            loop.train(task, Run(tmp_path / folder))
        assert task.model.phase == 1
        return Run(tmp_path / folder).restore().state

    train_until(9, "broken")
    for resumed, unbroken in zip(train_until(11, "broken"), train_until(11, "whole"), strict=True):
        np.testing.assert_array_equal(resumed, unbroken)


def test_two_workers_match_one_device_though_one_is_killed(training, tmp_path):
    out = tmp_path / "run"

    def workers(calls):
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (a, b)]}
        configs = (
            json.dumps({"cluster": cluster, "task": {"type": "worker", "index": i}}) for i in (0, 1)
        )
        return [
            start([*training, "--kimg", 0.08, "--out", out], STEP, calls * i, TF_CONFIG=config)
            for i, config in enumerate(configs)
        ]

    chief, helper = workers(calls=6)
    status, told = finish(helper)
    assert status == -signal.SIGKILL, told
    chief.kill()  # as a scheduler would; left alone, it takes a minute to give up
    finish(chief)
    assert 0 < Run(out).restore().step < 10

    (status, told), (helper_status, helper_told) = map(finish, workers(calls=0))
    assert (status, helper_status) == (0, 0), told + helper_told
    assert "Resuming" in told
    assert "Exported" not in helper_told
    assert len(list((out / "logs").iterdir())) == 2  # one for each start of the chief

    assert kerrgan.cli.run([*training, "--kimg", "0.08", "--out", str(tmp_path / "alone")]) == 0
    shared, alone = (
        kerrgan.load(folder).generate(0.5, 8, 0) for folder in (out, tmp_path / "alone")
    )
    assert np.std(shared - alone) < 0.02 * alone.std(axis=0).mean()
