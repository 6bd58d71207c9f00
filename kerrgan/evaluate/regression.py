"""The paper's Table 5: what generated images are worth to a spin regressor."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate.arm_names import LIMIT, MIXED, RIVAL, TRTR, TSTR
from kerrgan.evaluate.rival import GaussianEmulator
from kerrgan.library import fresh
from kerrgan.library.library import Library
from kerrgan.models.generator import ImageGenerator
from kerrgan.models.recipe import RegressorRecipe
from kerrgan.storage import read_record, write_record
from kerrgan.train.pools import Generate, Pool, continuous_spins, library_spins
from kerrgan.train.regressor import Fit

FORMAT = 1
_LIMIT_SPINS, _LIMIT_FRAMES = 24, 50  # none of the spins is one of `fresh.BETWEEN`


class Arm(NamedTuple):
    pools: Callable[[int], tuple[Pool | None, Pool | None]]  # real and generated, for a seed
    maker: str | bool = False  # all that its generated images depend on, if it has any


def arms(training: Library, model: ImageGenerator, stirred: bool) -> dict[str, Arm]:
    """TSTR has the same labels as TRTR. The mixed arms use what a generator adds: any spin."""
    real, generate = Pool.real(training), model.generate

    @cache
    def rival() -> Generate:
        return GaussianEmulator(training, model.card.orientations_deg).generate

    def true() -> Pool:
        spins = np.linspace(model.card.spins[0], model.card.spins[-1], _LIMIT_SPINS)
        return Pool.real(fresh.render(training, spins, _LIMIT_FRAMES, fresh.CALIBRATION_SEED))

    def made(maker: Generate, spins: NDArray, seed: int) -> Pool:
        return Pool.generated({training.rhighs[0]: maker}, spins, seed, stirred)

    weights = hashlib.sha256(b"".join(array.tobytes() for array in model.get_weights())).hexdigest()
    ours, theirs = (
        f"{maker}{', stirred' * stirred}" for maker in (weights, model.card.orientations_deg)
    )
    return {
        TRTR: Arm(lambda seed: (real, None)),
        TSTR: Arm(lambda seed: (None, made(generate, library_spins(training), seed)), ours),
        MIXED: Arm(lambda seed: (real, made(generate, continuous_spins(training), seed)), ours),
        RIVAL: Arm(lambda seed: (real, made(rival(), continuous_spins(training), seed)), theirs),
        LIMIT: Arm(lambda seed: (real, true())),
    }


@dataclass(frozen=True)
class Protocol:
    """Every arm gets the same recipe, seeds and test images."""

    training: Library
    tests: Mapping[str, Library]
    recipe: RegressorRecipe
    seeds: int
    folder: Path  # where each fit's answers are kept, so that a stopped protocol resumes

    def run(self, arms: Mapping[str, Arm]) -> dict[str, dict[str, Any]]:
        """For each test and arm, the scores of `summarise`."""
        results: dict[str, dict[str, Any]] = {test: {} for test in self.tests}
        for name, arm in arms.items():
            fits = [self._answers(name, arm, seed) for seed in range(self.seeds)]
            for test, frames in self.tests.items():
                results[test][name] = summarise(frames.spins, np.array([fit[test] for fit in fits]))
        return results

    def _answers(self, name: str, arm: Arm, seed: int) -> dict[str, list[float]]:
        recipe = replace(self.recipe, seed=seed)
        data = [(f.fingerprint, f.labels.tolist()) for f in (self.training, *self.tests.values())]
        key = repr((name, recipe, arm.maker, list(self.tests), data))
        path = self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        if not path.exists():
            logging.getLogger("kerrgan").info(f"Fitting {name}, seed {seed + 1} of {self.seeds}")
            fit = Fit(self.training, recipe, *arm.pools(seed)).run()
            answers = {
                test: fit.predict(frames)[:, 0].tolist() for test, frames in self.tests.items()
            }
            write_record(path, FORMAT, answers)
        return read_record(path, FORMAT)


def summarise(spins: NDArray, answers: NDArray) -> dict[str, Any]:
    """Means and standard errors over the seeds, for (seeds, frames) answers."""
    errors, distinct = answers - spins, np.unique(spins)
    squared = (errors**2).mean(axis=1)
    per_seed = {"rmse": np.sqrt(squared), "bias": errors.mean(axis=1)}
    if len(distinct) > 1:
        per_seed["r2"] = 1 - squared / spins.var()

    def with_error(values: NDArray) -> dict[str, float | None]:
        error = float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
        return {"mean": float(values.mean()), "error": error}

    return {name: with_error(values) for name, values in per_seed.items()} | {
        "spins": distinct.tolist(),
        "answer_mean": [float(answers[:, spins == spin].mean()) for spin in distinct],
        "answer_deviation": [float(answers[:, spins == spin].std()) for spin in distinct],
    }
