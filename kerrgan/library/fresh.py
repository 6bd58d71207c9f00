"""Independent stand-in frames at any spin: the one kind of data that can test interpolation."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from kerrgan.errors import KerrganError
from kerrgan.library import catalogue, standin
from kerrgan.library.library import Library
from kerrgan.library.splits import MIN_FRAMES

STRIDE = 10
BETWEEN = -0.75, -0.25, 0.25, 0.75
# The library has seed 0 and the presets were tuned on seed 1, so these are both unused.
SCORING_SEED, CALIBRATION_SEED = 2, 3


def can_render(like: Library) -> bool:
    data = like.provenance
    return data == replace(standin.PROVENANCE, name=data.name, size=data.size)


def render(like: Library, spins: Iterable[float], frames: int, seed: int = SCORING_SEED) -> Library:
    """`frames` frames at each of `spins` and each R_high of `like`. They are cached."""
    if not can_render(like):
        raise KerrganError(f"only the stand-in has fresh frames, not {like.provenance.origin}")
    if not MIN_FRAMES <= frames <= 2000:
        raise KerrganError(f"ask for {MIN_FRAMES} to 2000 fresh frames a spin, not {frames}")
    grid = tuple(sorted(set(map(float, spins)))), tuple(like.rhighs)
    source = standin.StandIn(*grid, frames, seed, STRIDE, like.provenance.size)
    key = hashlib.sha256(repr(source).encode()).hexdigest()[:12]
    return catalogue.refresh(catalogue.home() / "fresh" / key, source)
