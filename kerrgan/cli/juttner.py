"""Commands for the Maxwell-Jüttner distribution."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kerrgan.cli import options
from kerrgan.errors import KerrganError
from kerrgan.train.presets import JUTTNER_PRESETS

if TYPE_CHECKING:
    from kerrgan.train.loop import Task

_CHUNK = 2**20


@click.command()
@click.option("--theta", type=float, required=True, help="Temperature, kT/mc².")
@click.option("-n", type=click.IntRange(1), default=10, help="Number of draws.")
@click.option("--seed", type=click.IntRange(0), help="Random seed. [default: a fresh one]")
@click.option("--method", type=click.Choice(["exact", "gan"]), default="exact")
@click.option("--model", help="With --method gan, a run folder. [default: the zoo's]")
@click.option("--drift", type=float, nargs=3, help="Draw momenta γv/c in a gas moving at this v/c.")
@click.option("--out", type=options.PATH, help="A .npy file. [default: print the draws]")
@options.overwrite
def juttner(
    theta: float,
    n: int,
    seed: int | None,
    method: str,
    model: str | None,
    drift: tuple[float, ...] | None,
    out: Path | None,
    overwrite: bool,
) -> None:
    """Draw kinetic energies γ − 1 from the Maxwell-Jüttner distribution."""
    import numpy as np

    from kerrgan.juttner import sample, sample_momenta
    from kerrgan.storage import refuse_existing, staged

    rng = np.random.default_rng(seed)
    chunks = (
        sample_momenta(theta, size, rng, drift, method, model)
        if drift
        else sample(theta, size, rng, method, model)
        for size in (min(_CHUNK, n - start) for start in range(0, n, _CHUNK))
    )
    if out is None:
        for chunk in chunks:
            np.savetxt(sys.stdout, chunk, "%.17g")
        return
    if out.suffix.lower() != ".npy":
        raise KerrganError(f"--out must be a .npy file, not {out}; omit it to print text")
    refuse_existing(out, overwrite)
    with staged(out) as draft, draft.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (n, 3) if drift else (n,)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(chunk.data for chunk in chunks)
    click.echo(f"Wrote {n} Maxwell-Jüttner draws at theta {theta:g} ({method}) to {out}")


@click.command("train-juttner")
@click.option("--preset", type=click.Choice(list(JUTTNER_PRESETS)), default="conditional")
@click.option(
    "--theta", type=float, help="For the paper's GAN, its one temperature. [default: 0.4]"
)
@click.option("--steps", type=click.IntRange(1, 10**8), help="[default: the preset's]")
@click.option("--out", type=options.PATH, help="Run folder. [default: runs/juttner[-theta<Θ>]]")
@options.seed
def train_juttner(
    preset: str, theta: float | None, steps: int | None, out: Path | None, seed: int
) -> None:
    """Train a Maxwell-Jüttner generator and export it. Run it again to resume."""
    from kerrgan.juttner.temperature import check_theta
    from kerrgan.juttner.transport import ORIGIN
    from kerrgan.train.job import run_job

    recipe = JUTTNER_PRESETS[preset]
    if theta is not None:
        if recipe.theta is None:
            raise KerrganError(
                f"the {preset} preset learns every theta; --theta is for --preset paper"
            )
        recipe = replace(recipe, theta=float(check_theta(theta)))
    recipe = replace(recipe, steps=steps or recipe.steps, seed=seed)

    def task() -> Task:
        from kerrgan.train.juttner import TASKS

        return TASKS[recipe.method](recipe)

    options.say_origin(ORIGIN)
    name = "juttner" if recipe.theta is None else f"juttner-theta{recipe.theta:g}"
    run_job(out or Path("runs", name), asdict(recipe), task)
