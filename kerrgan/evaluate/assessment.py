"""A whole evaluation of one model, and its figures as plain data."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

import kerrgan
from kerrgan.evaluate import scores
from kerrgan.evaluate.checks import Check, run_checks
from kerrgan.evaluate.evidence import GENERATED, REFERENCE, RIVAL, TRAINING, Evidence, gather
from kerrgan.evaluate.ground import Ground
from kerrgan.evaluate.inception import Inception
from kerrgan.evaluate.rival import GaussianEmulator
from kerrgan.models.generator import ImageGenerator

FORMAT = 1


@dataclass
class Assessment:
    name: str
    model: ImageGenerator
    ground: Ground
    evidence: Evidence
    checks: list[Check]
    extractor: str
    regressions: dict[str, Any] = field(default_factory=dict)  # by setting

    @classmethod
    def of(
        cls,
        name: str,
        model: ImageGenerator,
        ground: Ground,
        extractor: str = "physical",
        seed: int = 0,
    ) -> Assessment:
        orientations = model.card.orientations_deg
        rival = GaussianEmulator(ground.training, orientations)
        network = (
            Inception(ground.training.thinned(256).images()) if extractor == "inception" else None
        )
        evidence = gather(
            {GENERATED: model.generate, RIVAL: rival.generate},
            ground.training,
            ground.reference,
            orientations,
            seed=seed,
            stride=ground.stride,
            extractor=network,
        )
        features = network.name if network else "physical statistics"
        return cls(name, model, ground, evidence, run_checks(evidence), features)

    def metrics(self) -> dict[str, Any]:
        evidence, roles = self.evidence, (GENERATED, RIVAL, TRAINING)
        groups = {
            name: at for name, at in [("trained", evidence.seen), ("unseen", evidence.unseen)] if at
        }
        names = evidence.spins[0].truth.names

        def named(values: np.ndarray) -> dict[str, float]:
            return dict(zip(names, values.tolist(), strict=True))

        return {
            "kerrgan": kerrgan.__version__,
            "model": self.name,
            "card": self.model.record(),
            "reference": self.ground.description,
            "checks": [asdict(check) for check in self.checks],
            "error": {
                group: {role: scores.error(spins, role) for role in roles if role in spins[0].sets}
                for group, spins in groups.items()
            },
            "spread_ratio": {
                role: named(scores.spread_ratios(evidence.seen, role)) for role in roles
            },
            "extractor": self.extractor,
            "distances": {
                group: {role: scores.distances(spins, role) for role in roles}
                for group, spins in groups.items()
            },
            "regression": self.regressions,
            "spins": [
                {
                    "spin": at.spin,
                    "trained": at.seen,
                    "reference_frames": len(at.sets[REFERENCE].table),
                    "effective_frames": float(np.median(at.sets[REFERENCE].effective_size)),
                    "error": {role: scores.error([at], role) for role in roles if role in at.sets},
                    "mean": {role: named(each.table.mean) for role, each in at.sets.items()},
                    "deviation": {
                        role: named(each.table.deviation) for role, each in at.sets.items()
                    },
                }
                for at in evidence.spins
            ],
        }
