"""The zoo's runs: what each is called, what is tried on it, and where its figures are kept.

A run's key is an R_high, or one such as 5-0.5, which holds the spin 0.5 out and is not shipped.
"""

import json
from pathlib import Path

from kerrgan.evaluate.arm_names import ARMS, LIMIT, MIXED, TRTR

STUDIED = "5"  # the R_high with the costlier trials
HELD_OUT = {spin: f"{STUDIED}-{spin:g}" for spin in (0, 0.5)}


def name_of(key: str) -> str:
    return f"standin-rhigh{key}"


def run_of(key: str) -> Path:
    return Path(f"runs/zoo/rhigh{key}")


def arms_of(key: str) -> dict[str, tuple[str, ...]]:
    """The arms of the regression protocol that a run gets, in each setting."""
    if key in HELD_OUT.values():
        return {"idealised": (TRTR, MIXED)}
    if key == STUDIED:
        return {"idealised": (*ARMS, LIMIT), "observed": (TRTR, MIXED)}
    return {"idealised": ARMS}


def seeds_of(key: str, setting: str) -> int:
    return 3 if setting == "idealised" and key not in HELD_OUT.values() else 2


def metrics_of(key: str) -> dict:
    run = run_of(key)
    fitted = {s: json.loads((run / f"regression-{s}.json").read_bytes()) for s in arms_of(key)}
    return json.loads((run / "metrics.json").read_bytes()) | {"regression": fitted}
