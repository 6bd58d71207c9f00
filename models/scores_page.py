"""The text of docs/zoo-scores.md."""

from collections.abc import Iterator

import numpy as np
from trials import HELD_OUT, STUDIED, metrics_of

from kerrgan.evaluate.arm_names import ARMS, LIMIT, MIXED, RIVAL, TRTR
from kerrgan.evaluate.tables import with_error

TABLE_5 = {  # of the paper: TRTR, TSTR and T(S+R)TR
    1: (0.975, 0.978, 0.985),
    5: (0.926, 0.909, 0.931),
    10: (0.917, 0.935, 0.943),
    20: (0.988, 0.879, 0.915),
    40: (0.976, 0.903, 0.981),
    80: (0.905, 0.971, 0.963),
    160: (0.938, 0.910, 0.950),
}


def paragraphs(zoo: list[dict]) -> list[str]:
    studied = next(m for m in zoo if m["card"]["rhigh"] == float(STUDIED))
    return [*_scores(zoo), *_regression(zoo), *_settings(studied), *_held_out()]


def _cell(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.2f}"


def markdown(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _scores(zoo: list[dict]) -> Iterator[str]:
    def table(columns: dict) -> str:
        rows = ([f"{m['card']['rhigh']:g}", *(_cell(f(m)) for f in columns.values())] for m in zoo)
        return markdown([["R_high", *columns], *rows])

    def check(name: str):
        return lambda m: next(each["value"] for each in m["checks"] if each["name"] == name)

    def over_floor(group: str, role: str = "generated"):
        return lambda m: m["error"][group][role] / m["error"]["trained"]["training"]

    def misses(role: str):
        return lambda m: sum(not 0.8 <= ratio <= 1.25 for ratio in m["spread_ratio"][role].values())

    def kid(role: str):
        return lambda m: 1000 * m["distances"]["unseen"][role]["kid"]

    yield f"""# The zoo's scores

`make zoo` writes this page. Everything here is about the stand-in, which is not GRMHD. The truth is
{zoo[0]["reference"]}, from a seed that served neither training nor tuning.
[Evaluation](evaluation.md) defines the scores.

![Generated frames against spin and R_high](images/zoo.jpg)

## At the trained spins

The aims are an error of at most 1.5 floors, every spread within 0.8 to 1.25 of the truth, power
within a factor of 1.3 in every octave, a pitch within 0.2 of itself, and novelty of at least 0.9.
Each card gives the training frames' own figures, which miss the pitch too from R_high 20 up.
"""
    yield table(
        {
            "floor": lambda m: m["error"]["trained"]["training"],
            "error, in floors": over_floor("trained"),
            "the PCA rival's": over_floor("trained", "rival"),
            "least spread": lambda m: min(m["spread_ratio"]["generated"].values()),
            "greatest spread": lambda m: max(m["spread_ratio"]["generated"].values()),
            f"spreads that miss, of {len(zoo[0]['spread_ratio']['generated'])}": misses(
                "generated"
            ),
            "the training frames'": misses("training"),
            "power": check("power spectrum"),
            "pitch": check("spiral pitch"),
            "novelty": check("novelty"),
        }
    )
    yield """## At ±0.25 and ±0.75, which no model saw

The aims are a ring within 0.3 µas, an error of at most 2 floors, and a KID that exceeds the real
frames' by at most half as much as the rival's does. KID is on InceptionV3 features, times 1,000.
"""
    yield table(
        {
            "ring, µas": check("ring at unseen spin"),
            "error, in floors": over_floor("unseen"),
            "the PCA rival's": over_floor("unseen", "rival"),
            "KID": kid("generated"),
            "KID, rival": kid("rival"),
            "KID, real": kid("training"),
        }
    )


def _regression(zoo: list[dict]) -> Iterator[str]:
    def table(test: str, heading: str, beside) -> str:
        fits = {m["card"]["rhigh"]: m["regression"]["idealised"]["tests"][test] for m in zoo}
        rows = [[f"{r:g}", *(with_error(f[arm]["r2"]) for arm in ARMS)] for r, f in fits.items()]
        means = [np.mean([fit[arm]["r2"]["mean"] for fit in fits.values()]) for arm in ARMS]
        rows.append(["mean", *(f"{mean:.4f}" for mean in means)])
        more = [beside(*pair) for pair in fits.items()]
        for row, values in zip(rows, [*more, np.mean(more, axis=0)], strict=True):
            row.append(", ".join(f"{value:.3f}" for value in values))
        return markdown([["R_high", *ARMS, heading], *rows])

    def left(_: float, fit: dict) -> list[float]:
        *mixed, real = (1 - fit[arm]["r2"]["mean"] for arm in (MIXED, RIVAL, TRTR))
        return [each / real for each in mixed]

    yield """## Spin regression

R², as the mean ± standard error of three seeds, in the idealised
[setting](evaluation.md#the-regression-protocol). The paper's Table 5 is beside ours, but
**the data differ**: it used GRMHD images, and gives the best of several test sets.

At the trained spins, the aim is a mean TSTR within 0.02 of TRTR:
"""
    yield table("trained spins", "the paper's TRTR, TSTR, T(S+R)TR", lambda r, _: TABLE_5[r])
    yield "At ±0.25 and ±0.75, the aim is to halve TRTR's 1 − R², and to beat the rival:\n"
    yield table("between spins", "share of 1 − R² left: ours, the rival's", left)


def _settings(studied: dict) -> Iterator[str]:
    arms = *ARMS, LIMIT
    rows = [["setting", "test frames", *arms]]
    for setting, result in studied["regression"].items():
        for test, fit in result["tests"].items():
            rows.append([setting, test, *(with_error(fit.get(a, {}).get("r2")) for a in arms)])
    yield f"""## The limit, and a telescope's view

R² at R_high {STUDIED}. {LIMIT} is the limit of any generator: it adds 1,200 true renders
at 24 spins. The observed setting turns, moves, scales and blurs every image, and has two seeds.
Empty cells are not fitted.
"""
    yield markdown(rows)


def _held_out() -> Iterator[str]:
    arms, scores = (TRTR, MIXED), ("rmse", "bias")
    rows = [
        ["spin", "error, in floors", "the PCA rival's", "RMSE: TRTR", MIXED, "bias: TRTR", MIXED]
    ]
    for spin, key in HELD_OUT.items():
        metrics = metrics_of(key)
        error = next(at["error"] for at in metrics["spins"] if at["spin"] == spin)
        floor = metrics["error"]["trained"]["training"]
        fit = metrics["regression"]["idealised"]["tests"]["held-out spin"]
        floors = (_cell(error[role] / floor) for role in ("generated", "rival"))
        rows.append([f"{spin:g}", *floors, *(with_error(fit[a][s]) for s in scores for a in arms)])
    yield f"""## With a spin held out

At R_high {STUDIED}, a generator and spin regressors that were trained on four spins are scored at
the fifth. The paper holds out 0. The regressors have two seeds.
"""
    yield markdown(rows)
