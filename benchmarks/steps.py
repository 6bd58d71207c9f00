"""The time of a training step, at each resolution or with each option: steps.py [paper|fast]."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from timing import heading, row, seconds

from kerrgan.library import catalogue
from kerrgan.library.library import Library
from kerrgan.runtime import start_keras
from kerrgan.train.presets import PRESETS


def paper(frames: Library) -> None:
    from kerrgan.train.images import ImageTask

    task = ImageTask(frames, replace(PRESETS["paper"], extractor="physical"))
    heading("`paper`", "seconds a step")
    times = []
    for level in range(6):
        batch = task.begin_step((4 * level + 1) * task.steps // 22)
        times.append(seconds(partial(task.model.train_on_batch, *batch)))
        row(f"{4 * 2**level}²", f"{times[-1]:.2f}")
    row("mean over the eleven phases", f"{(2 * sum(times) - times[0]) / 11:.2f}")


def fast(frames: Library) -> None:
    import tensorflow as tf

    from kerrgan.train.images import ImageTask

    square = tf.random.normal((2048, 2048))
    peak = 2 * 2048**3 / seconds(lambda: tf.matmul(square, square).numpy())
    heading("`fast`", "ms a step", "images/s", f"GFLOP/s (a matrix product: {peak / 1e9:.0f})")
    for name, recipe in [
        ("default", PRESETS["fast"]),
        ("`--preset large`", PRESETS["large"]),
        ("`--xla`", replace(PRESETS["fast"], xla=True)),
        ("`--bfloat16`", replace(PRESETS["fast"], bfloat16=True)),
    ]:
        task = ImageTask(frames, recipe)
        batch = task.begin_step(0)
        time = seconds(partial(task.model.train_on_batch, *batch), budget=2)
        work = operations(tf.function(task.model.update).get_concrete_function(*batch).graph)
        row(name, f"{1e3 * time:.0f}", f"{len(batch[0]) / time:.0f}", f"{work / time / 1e9:.0f}")


def operations(graph) -> float:
    """Twice the multiplications in a graph's convolutions, which are most of its work."""
    shapes = {
        "Conv2D": lambda op: (op.outputs[0], op.inputs[1]),
        "Conv2DBackpropInput": lambda op: (op.inputs[2], op.inputs[1]),
        "Conv2DBackpropFilter": lambda op: (op.inputs[2], op.outputs[0]),
    }
    pairs = (shapes[op.type](op) for op in graph.get_operations() if op.type in shapes)
    return sum(2.0 * np.prod(maps.shape[:3]) * np.prod(kernel.shape) for maps, kernel in pairs)


if __name__ == "__main__":
    start_keras()
    for part in sys.argv[1:] or ["paper", "fast"]:
        {"paper": paper, "fast": fast}[part](catalogue.open_named("standin").with_rhigh(5))
