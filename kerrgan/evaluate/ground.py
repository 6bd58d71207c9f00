"""Which real frames are fair to judge a model by."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from kerrgan.errors import KerrganError
from kerrgan.evaluate import regression
from kerrgan.evaluate.arm_names import ARMS
from kerrgan.library import fresh
from kerrgan.library.library import Library
from kerrgan.models.generator import ImageGenerator
from kerrgan.models.recipe import RegressorRecipe

_BETWEEN_FRAMES = 48
_MOST_TESTED = 1000


@dataclass(frozen=True)
class Ground:
    """The real frames of one model's R_high: those that it learned from, and those it never saw."""

    training: Library
    reference: Library
    description: str
    stride: int = 1

    @classmethod
    def of(cls, model: ImageGenerator, library: Library) -> Ground:
        """The test split, and every frame of a spin that was held out."""
        card, data = model.card, library.provenance
        if replace(data, name="", origin="") != replace(card.data, name="", origin=""):
            raise KerrganError(f"the model learned from {card.data}, not from {data}")
        frames = library.with_rhigh(card.rhigh)
        trained = np.isin(frames.spins, card.spins)
        if len(np.unique(frames.spins[trained])) < len(card.spins):
            raise KerrganError(f"the library {data.name} lacks some of the spins {card.spins}")
        reference = frames[~trained | (frames.labels["split"] == "test")]
        if not np.isin(reference.spins, card.spins).any():
            raise KerrganError(
                f"the library {data.name} has no test frames at R_high {card.rhigh:g}"
            )
        return cls(frames[trained].split("train"), reference, "the library's test frames")

    def refreshed(self, frames: int, like: Library | None = None) -> Ground:
        """With fresh renders as the reference. Those for all of `like`'s R_high share the work."""
        spins = [*self.reference.spins, *fresh.BETWEEN]
        rendered = fresh.render(self.training if like is None else like, spins, frames)
        description = f"{frames} fresh, independent stand-in frames a spin"
        return Ground(
            self.training, rendered.with_rhigh(self.training.rhighs[0]), description, fresh.STRIDE
        )

    def tests(self) -> dict[str, Library]:
        """Frames for the regression protocol, by kind of spin."""
        spins = self.reference.spins
        between, trained = (
            np.isin(spins, fresh.BETWEEN) & (self.stride > 1),
            np.isin(spins, self.training.spins),
        )
        tests = {
            "trained spins": self.reference[trained],
            "held-out spin": self.reference[~trained & ~between],
            "between spins": self.reference[between & ~trained],
        }
        new = np.setdiff1d(fresh.BETWEEN, self.training.spins)
        if self.stride == 1 and len(new) and fresh.can_render(self.training):
            tests["between spins"] = fresh.render(self.training, new, _BETWEEN_FRAMES)
        return {name: frames.thinned(_MOST_TESTED) for name, frames in tests.items() if len(frames)}

    def regress(
        self,
        model: ImageGenerator,
        recipe: RegressorRecipe,
        seeds: int,
        folder: Path,
        names: Iterable[str] = ARMS,
    ) -> dict[str, Any]:
        """Run the named arms of the regression protocol, keeping each fit's answers in `folder`."""
        if len(model.card.spins) < 2:
            raise KerrganError("the regression protocol needs a model of at least two spins")
        arms = regression.arms(self.training, model, recipe.setting.stirs)
        protocol = regression.Protocol(self.training, self.tests(), recipe, seeds, folder)
        return {
            "recipe": asdict(recipe),
            "seeds": seeds,
            "tests": protocol.run({name: arms[name] for name in names}),
        }
