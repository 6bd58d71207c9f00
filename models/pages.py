"""The zoo's cards and its page of scores, written from each run's metrics.json."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import kerrgan
from kerrgan.evaluate import tables
from kerrgan.library import standin
from kerrgan.sky.sheet import draw_sheet

ROOT = Path(__file__).parents[1]
SPINS = -0.94, -0.75, -0.25, 0.25, 0.75, 0.94
ARMS = "TRTR", "TSTR", "T(S+R)TR", "T(PCA+R)TR", "T(true+R)TR"
STUDIED = "5"  # the R_high with the costlier trials
HELD_OUT = {spin: f"{STUDIED}-{spin:g}" for spin in (0, 0.5)}
TABLE_5 = {  # of the paper: TRTR, TSTR and T(S+R)TR
    1: (0.975, 0.978, 0.985),
    5: (0.926, 0.909, 0.931),
    10: (0.917, 0.935, 0.943),
    20: (0.988, 0.879, 0.915),
    40: (0.976, 0.903, 0.981),
    80: (0.905, 0.971, 0.963),
    160: (0.938, 0.910, 0.950),
}


def name_of(key: str) -> str:
    return f"standin-rhigh{key}"


def run_of(key: str) -> Path:
    return Path(f"runs/zoo/rhigh{key}")


def _read(key: str) -> dict:
    metrics = json.loads((run_of(key) / "metrics.json").read_bytes())
    if (fitted := run_of(key) / "regression.json").exists():
        metrics["regression"] = json.loads(fitted.read_bytes())
    return metrics


def write(keys: list[str]) -> None:
    zoo = {name_of(key): _read(key) for key in keys}
    rows = {name: kerrgan.load(name).generate(SPINS, seed=i)[..., 0] for i, name in enumerate(zoo)}
    titles = {
        name: [f"R_high {m['card']['rhigh']:g}, a = {a:+.2f}" for a in SPINS]
        for name, m in zoo.items()
    }
    for name, metrics in zoo.items():
        _draw(rows[name], titles[name], ROOT / "models" / f"{name}.jpg")
        (ROOT / "models" / f"{name}.md").write_text("\n".join(_card(name, metrics)), "utf-8")
    everything = np.concatenate(list(rows.values())), np.concatenate(list(titles.values()))
    _draw(*everything, ROOT / "docs/images/zoo.jpg")
    page = [*_scores(list(zoo.values())), *_held_out()]
    (ROOT / "docs/zoo-scores.md").write_text("\n".join(page), "utf-8")


def _draw(images, titles, path: Path) -> None:
    sheet = draw_sheet(images, titles, 160, f"Generated, 230 GHz. {standin.ORIGIN}", len(SPINS))
    sheet.savefig(path, pil_kwargs={"quality": 88})


def _cell(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.2f}"


def _table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _card(name: str, metrics: dict) -> Iterator[str]:
    rhigh, spins = metrics["card"]["rhigh"], metrics["card"]["spins"]
    yield f"""# {name}

**This model was trained on the stand-in library, which is not GRMHD. It is no basis for claims
about M87\\*.** Use it to try kerrgan out, to test a pipeline, or as a start for `--init`.

![Generated frames at six spins]({name}.jpg)

It draws the [stand-in](../docs/stand-in.md) at R_high {rhigh:g}: 128² pixels over 160 µas, at
230 and 345 GHz, in Jy/pixel, seen from 163°. `kerrgan train --rhigh {rhigh:g}` trained it, on
63 frames at each of the spins {", ".join(f"{spin:g}" for spin in spins)}.

## Checks

Against {metrics["reference"]}, at the trained spins and at ±0.25 and ±0.75.
[Evaluation](../docs/evaluation.md) defines each check. [The zoo's scores](../docs/zoo-scores.md)
compare it with the other models.
"""
    yield _table([row[:-1] for row in tables.check_rows(metrics)])
    yield """## Limits

- Beyond ±0.94, only the ring's place follows the spin. Such images are marked as extrapolated.
- Each image is an independent draw of Stokes I. There are no movies and no polarisation.
- Its mean images are no better than those of its short training movies; that is the floor.
"""


def _scores(zoo: list[dict]) -> Iterator[str]:
    def table(columns: dict) -> str:
        rows = ([f"{m['card']['rhigh']:g}", *(_cell(f(m)) for f in columns.values())] for m in zoo)
        return _table([["R_high", *columns], *rows])

    def check(name: str):
        return lambda m: next(each["value"] for each in m["checks"] if each["name"] == name)

    def over_floor(group: str, role: str = "generated"):
        return lambda m: m["error"][group][role] / m["error"]["trained"]["training"]

    def misses(role: str):
        return lambda m: sum(not 0.8 <= ratio <= 1.25 for ratio in m["spread_ratio"][role].values())

    def kid(role: str):
        return lambda m: 1000 * m["distances"]["unseen"][role]["kid"]

    def regression(test: str, paper: bool) -> str:
        rows = [["R_high", *ARMS, *["the paper's TRTR, TSTR, T(S+R)TR"] * paper]]
        for m in zoo:
            if m["regression"]:
                rhigh, arms = m["card"]["rhigh"], m["regression"]["tests"][test]
                ours = (tables.with_error(arms[arm]["r2"]) if arm in arms else "" for arm in ARMS)
                theirs = ", ".join(f"{value:.3f}" for value in TABLE_5[rhigh])
                rows.append([f"{rhigh:g}", *ours, *[theirs] * paper])
        return _table(rows)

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
    yield """## Spin regression

R², as the mean ± standard error of three seeds, in the idealised setting. Models and arms
that are not listed have not been fitted. The paper's Table 5 is beside ours, but
**the data differ**: it used GRMHD images, and gives the best of several test sets. T(true+R)TR is
the limit of any generator: it adds 1,200 true renders at 24 spins.

At the trained spins:
"""
    yield regression("trained spins", paper=True)
    yield "At ±0.25 and ±0.75:\n"
    yield regression("between spins", paper=False)


def _held_out() -> Iterator[str]:
    rows = [["spin", "error, in floors", "the PCA rival's", "spin RMSE: TRTR", "T(S+R)TR"]]
    for spin, key in HELD_OUT.items():
        if not (run_of(key) / "metrics.json").exists():
            continue
        metrics = _read(key)
        at = next(at for at in metrics["spins"] if at["spin"] == spin)
        true, deviation = (np.array([*at[m]["reference"].values()]) for m in ("mean", "deviation"))
        means = np.array([[*at["mean"][role].values()] for role in ("generated", "rival")])
        errors = np.sqrt(np.mean(((means - true) / deviation) ** 2, axis=1))
        arms = metrics["regression"] and metrics["regression"]["tests"]["held-out spin"]
        fits = (tables.with_error(arms[a]["rmse"]) if arms else "" for a in ("TRTR", "T(S+R)TR"))
        floor = metrics["error"]["trained"]["training"]
        rows.append([f"{spin:g}", *map(_cell, errors / floor), *fits])
    if rows[1:]:
        yield f"""## With a spin held out

At R_high {STUDIED}, a model trained on four spins is scored at the fifth. The paper holds
out 0. Rows and cells that are missing have not been measured.
"""
        yield _table(rows)
