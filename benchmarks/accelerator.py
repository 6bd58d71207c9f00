"""Speed and quality of each way to train on this machine: accelerator.py [PRESET [KIMG]].

It runs on TensorFlow, or with KERAS_BACKEND=jax on JAX, which always uses XLA.
"""

import sys
import time
from dataclasses import replace

from timing import heading, row

from kerrgan.library import catalogue
from kerrgan.runtime import start_keras, uses_tensorflow
from kerrgan.train.presets import PRESETS

WARM_UP_STEPS = 3


def main(preset: str = "large", kimg: str = "100") -> None:
    start_keras()
    from kerrgan.train.images import ImageTask

    library = catalogue.open_library()
    frames = library.with_rhigh(library.rhighs[0])
    print(f"Data: {library.provenance.origin}")
    heading("XLA", "bfloat16", "images/s", "validation score")
    for xla in (False, True) if uses_tensorflow() else (True,):
        for bfloat16 in False, True:
            recipe = replace(PRESETS[preset], kimg=float(kimg), xla=xla, bfloat16=bfloat16)
            task, start = ImageTask(frames, recipe), 0.0
            for step in range(task.steps):
                start = time.perf_counter() if step == WARM_UP_STEPS else start
                task.devices.step(task.model, *task.begin_step(step))
            rate = (
                (task.steps - WARM_UP_STEPS)
                * recipe.images_per_step
                / (time.perf_counter() - start)
            )
            task.refresh()
            row(xla, bfloat16, f"{rate:,.0f}", f"{task.score():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
