"""The questions that a report answers, with the limit that each answer must meet."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kerrgan.evaluate import scores
from kerrgan.evaluate.evidence import GENERATED, RIVAL, TRAINING, Evidence
from kerrgan.evaluate.scores import Estimate, Spins

PASS, FAIL, INCONCLUSIVE, UNSUPPORTED = "pass", "fail", "inconclusive", "unsupported"
type Score = Callable[[Spins, str], Estimate | None]

_GROUPS = {
    "flux and size": ("flux", "size", "spectral_index"),
    "ring": ("ring_", "asymmetry", "position_angle", "depression"),
    "blurred ring": ("blurred",),
    "visibility amplitude": ("amplitude",),
    "closure phase": ("closure_phase",),
    "intermittency": ("intermittency",),
}
_SHIFT = "shift of the means, in true deviations"


@dataclass(frozen=True)
class Check:
    name: str
    verdict: str
    measure: str  # what the value is, or why there is none
    value: float | None = None
    interval: tuple[float, float] | None = None
    limit: float | None = None
    at_least: bool = False  # whether the limit is a lower one
    floor: float | None = None  # real against real
    rival: float | None = None


def run_checks(evidence: Evidence) -> list[Check]:
    """Those at unseen spins come first, since interpolation is what a generator is for."""
    seen, unseen, table = evidence.seen, evidence.unseen, evidence.spins[0].truth

    def shift(which: np.ndarray) -> tuple[Score, float]:
        """No model can know a mean better than its training frames do; allow it twice that."""
        sizes = np.array([at.sets[TRAINING].effective_size[which] for at in seen])
        return partial(scores.bias, which=which), max(0.5, 2 * float(np.sqrt(np.mean(1 / sizes))))

    def check(
        name: str,
        measure: str,
        score: Score,
        limit: float,
        spins: Spins = seen,
        at_least: bool = False,
    ) -> Check:
        estimate = score(spins, GENERATED)
        if estimate is None:
            return Check(name, UNSUPPORTED, "the real frames show no thin ring")
        rival = score(spins, RIVAL) if RIVAL in spins[0].sets else None
        floor = Estimate.exactly(1) if at_least else score(seen, TRAINING)
        met = [end >= limit if at_least else end <= limit for end in estimate[1:]]
        verdict = PASS if all(met) else INCONCLUSIVE if any(met) else FAIL
        value, low, high = map(float, estimate)
        real, simple = (None if each is None else float(each.value) for each in (floor, rival))
        return Check(name, verdict, measure, value, (low, high), limit, at_least, real, simple)

    checks = []
    if unseen:
        place = partial(scores.ring_place_uas, pixel_uas=evidence.data.pixel_uas)
        checks += [
            check("unseen spin", _SHIFT, *shift(table.containing("@")), unseen),
            check("ring at unseen spin", "error in centre or radius, µas", place, 0.3, unseen),
        ]
    for name, parts in _GROUPS.items():
        which = table.containing(*parts) & (table.containing("blurred") == ("blurred" in parts))
        checks.append(check(name, _SHIFT, *shift(which)))
    checks += [
        check("diversity", "factor by which spreads differ", scores.diversity, 1.25),
        check("power spectrum", "factor, in the worst octave", scores.power_spectrum, 1.3),
        check("grid pattern", "tallest spike in the 2-D spectrum", scores.grid_pattern, 3),
        check("spiral pitch", "error, as a share of the true pitch", scores.spiral_pitch, 0.2),
        check(
            "novelty",
            "distance to training frames, over real frames'",
            scores.novelty,
            0.9,
            at_least=True,
        ),
    ]
    if len(seen) > 1:
        checks.append(check("spin response", "error in the slope", scores.spin_response, 0.2))
    else:
        checks.append(Check("spin response", UNSUPPORTED, "the model was trained on one spin"))
    if not unseen:
        how = "train with --hold-out-spin" if len(seen) > 1 else "the library has one spin"
        checks.append(Check("unseen spin", UNSUPPORTED, f"no spin is held out; {how}"))
    return checks
