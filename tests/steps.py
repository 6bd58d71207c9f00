"""A few steps of each design, to be taken in other processes and compared."""

from dataclasses import replace

import numpy as np
import toys

from kerrgan.library.library import Provenance
from kerrgan.models.design import DESIGNS
from kerrgan.train.presets import PRESETS

RECIPES = {
    "fast": replace(PRESETS["fast"], widths=(8, 8, 8, 8), kimg=1),
    "paper": replace(PRESETS["paper"], widths=(4,) * 6, kimg=0.35, batch=8, critic_steps=2),
}


def prepare(preset):
    """A function that builds the model with known weights, and a batch for it."""
    from kerrgan.models.cpgan import CPGAN

    recipe = RECIPES[preset]
    size = 32 if preset == "fast" else 128
    spins = np.resize(np.float32([-0.5, 0.5]), recipe.images_per_step)
    images = toys.frames(0, len(spins), 0, size)
    design = DESIGNS[recipe.design](recipe.widths, size, 2, 2)
    encoding = design.encoding()
    encoding.fit(images, spins, Provenance("toy", "toy", 160.0, (230.0, 345.0), size=size))

    def build():
        gan, rng = CPGAN(design, encoding, recipe), np.random.default_rng(0)
        for weight in gan.trainable_weights:
            weight.assign(0.3 * rng.standard_normal(weight.shape))
        return gan

    return build, encoding.encode(images, spins).astype(np.float32), spins


def outcome(gan):
    """How far each weight has moved."""
    rng = np.random.default_rng(0)
    moves = [
        weight.numpy() - 0.3 * rng.standard_normal(weight.shape) for weight in gan.trainable_weights
    ]
    return np.concatenate([move.ravel() for move in moves])


def fitted(preset):
    """Four steps through plain `fit`. For the paper's networks, the last two are of a fade."""
    build, x, spins = prepare(preset)
    gan = build()
    gan.fit(x, spins, batch_size=len(x), epochs=4, shuffle=False, verbose=0)
    return outcome(gan)


def distributed(preset):
    from kerrgan.train.devices import Replicas, devices_for

    build, x, spins = prepare(preset)
    devices = devices_for(8)
    assert isinstance(devices, Replicas)
    with devices.scope():
        gan = build()
    for step in range(4):
        gan.grow(step)
        devices.step(gan, x, spins)
    return outcome(gan)
