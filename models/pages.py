"""The zoo's cards and pictures, written from each run's metrics.json."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scores_page
from trials import metrics_of, name_of

import kerrgan
from kerrgan.evaluate import tables
from kerrgan.library import standin
from kerrgan.sky.sheet import draw_sheet

ROOT = Path(__file__).parents[1]
SPINS = -0.94, -0.75, -0.25, 0.25, 0.75, 0.94


def write(keys: list[str]) -> None:
    zoo = {name_of(key): metrics_of(key) for key in keys}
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
    page = scores_page.paragraphs(list(zoo.values()))
    (ROOT / "docs/zoo-scores.md").write_text("\n".join(page), "utf-8")


def _draw(images, titles, path: Path) -> None:
    sheet = draw_sheet(images, titles, 160, f"Generated, 230 GHz. {standin.ORIGIN}", len(SPINS))
    sheet.savefig(path, pil_kwargs={"quality": 88})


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
    yield scores_page.markdown([row[:-1] for row in tables.check_rows(metrics)])
    yield """## Limits

- Beyond ±0.94, only the ring's place follows the spin. Such images are marked as extrapolated.
- Each image is an independent draw of Stokes I. There are no movies and no polarisation.
- Its mean images are no better than those of its short training movies; that is the floor.
"""
