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
ARMS = "TRTR", "TSTR", "T(S+R)TR", "T(PCA+R)TR"
TABLE_5 = {  # of the paper: TRTR, TSTR and T(S+R)TR
    1: (0.975, 0.978, 0.985),
    5: (0.926, 0.909, 0.931),
    10: (0.917, 0.935, 0.943),
    20: (0.988, 0.879, 0.915),
    40: (0.976, 0.903, 0.981),
    80: (0.905, 0.971, 0.963),
    160: (0.938, 0.910, 0.950),
}


def name_of(rhigh: float) -> str:
    return f"standin-rhigh{rhigh:g}"


def run_of(rhigh: float) -> Path:
    return Path(f"runs/zoo/rhigh{rhigh:g}")


def write(rhighs: list[float]) -> None:
    zoo = {name_of(r): json.loads((run_of(r) / "metrics.json").read_bytes()) for r in rhighs}
    for rhigh in rhighs:
        if (fitted := run_of(rhigh) / "regression.json").exists():
            zoo[name_of(rhigh)]["regression"] = json.loads(fitted.read_bytes())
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
    (ROOT / "docs/zoo-scores.md").write_text("\n".join(_scores(list(zoo.values()))), "utf-8")


def _draw(images, titles, path: Path) -> None:
    sheet = draw_sheet(images, titles, 160, f"Generated, 230 GHz. {standin.ORIGIN}", len(SPINS))
    sheet.savefig(path, pil_kwargs={"quality": 88})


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
        rows = (
            [f"{m['card']['rhigh']:g}", *(f"{f(m):.2f}" for f in columns.values())] for m in zoo
        )
        return _table([["R_high", *columns], *rows])

    def check(name: str):
        return lambda m: next(each["value"] for each in m["checks"] if each["name"] == name)

    def over_floor(group: str, role: str = "generated"):
        return lambda m: m["error"][group][role] / m["error"]["trained"]["training"]

    def kid(role: str):
        return lambda m: 1000 * m["distances"]["unseen"][role]["kid"]

    def regression(test: str, paper: bool) -> str:
        rows = [["R_high", *ARMS, *["the paper's TRTR, TSTR, T(S+R)TR"] * paper]]
        for m in zoo:
            if m["regression"]:
                rhigh, arms = m["card"]["rhigh"], m["regression"]["tests"][test]
                ours = (tables.with_error(arms[arm]["r2"]) for arm in ARMS)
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
"""
    yield table(
        {
            "floor": lambda m: m["error"]["trained"]["training"],
            "error, in floors": over_floor("trained"),
            "the PCA rival's": over_floor("trained", "rival"),
            "least spread": lambda m: min(m["spread_ratio"]["generated"].values()),
            "greatest spread": lambda m: max(m["spread_ratio"]["generated"].values()),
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
    yield """At R_high 20 and above, the ring is found over 1 µas out even in the training
frames' means (see the cards' floors), so there the measure cannot separate a model's error from
its own.

## Spin regression

R², as the mean ± standard error of three seeds, in the idealised setting. Models that are not
listed have not been fitted. The paper's Table 5 is beside ours, but **the data differ**: it used
GRMHD images, and gives the best of several test sets.

At the trained spins:
"""
    yield regression("trained spins", paper=True)
    yield "At ±0.25 and ±0.75:\n"
    yield regression("between spins", paper=False)
