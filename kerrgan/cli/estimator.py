"""Commands that train and use a spin estimator."""

import csv
import math
import sys
from dataclasses import replace
from pathlib import Path

import click

from kerrgan.cli import options
from kerrgan.errors import KerrganError
from kerrgan.train.presets import ESTIMATOR, SETTINGS


@click.command("train-regressor")
@click.option(
    "--rhigh", type=options.Rhighs(), required=True, help="One value, or 'all' to estimate it too."
)
@options.data
@click.option(
    "--generator", multiple=True, help="Add this run's or zoo model's images; one for each R_high."
)
@click.option(
    "--setting",
    type=click.Choice(["jittered", "observed"]),
    default="jittered",
    help="'observed' adds a 20 µas blur.",
)
@click.option(
    "--out", type=options.PATH, help="Run folder. [default: runs/regressor-rhigh<R_high>]"
)
@options.seed
@click.option("--kimg", type=float, default=ESTIMATOR.kimg, help="Thousands of images to show.")
@options.reading
def train_regressor(
    rhigh: float | None,
    data: Path | None,
    generator: tuple[str, ...],
    setting: str,
    out: Path | None,
    seed: int,
    kimg: float,
    reading: options.Reading,
) -> None:
    """Train a spin estimator, calibrate it and export it. Run it again to resume."""
    from kerrgan.train.job import train_estimator

    recipe = replace(ESTIMATOR, setting=SETTINGS[setting], kimg=kimg, seed=seed)
    out = out or Path("runs", "regressor-" + ("all" if rhigh is None else f"rhigh{rhigh:g}"))
    train_estimator(reading.library(data), rhigh, recipe, out, generator)
    click.echo(f"Use it with: kerrgan estimate {out} FILE...")


@click.command()
@click.argument("regressor")
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@options.reading
def estimate(regressor: str, files: tuple[Path, ...], reading: options.Reading) -> int:
    """Print the spin of each frame in FILES, with its interval, as CSV.

    A frame unlike the training data gets no number. If all are declined, the exit status is 3.
    """
    import kerrgan
    from kerrgan.estimation import Frames
    from kerrgan.library.library import Provenance
    from kerrgan.models import store

    card = store.describe(regressor, "spin estimator")["card"]
    click.echo(f"Data: {card['data']['origin']}", err=True)  # standard output holds the table alone
    if reading.select or reading.pair_inclinations or reading.resolution:
        raise KerrganError("--select, --pair-inclinations and --resolution are for libraries")
    frames = Frames.find(
        list(files), reading.files(files[0]).reader, Provenance.from_record(card["data"])
    )
    estimator, calibration = kerrgan.load(regressor), card["calibration"]
    click.echo(
        f"Intervals are meant to hold {calibration['level']:.0%}; they held "
        f"{calibration['spin']['coverage']:.0%} at spins left out of training",
        err=True,
    )
    columns = [label + end for label in estimator.card.labels for end in ("", "_low", "_high")]
    writer, answered = csv.writer(sys.stdout, lineterminator="\n"), False
    writer.writerow(["image", *columns, "strangeness", "note"])
    for name, result in frames.estimates(estimator):
        declined = math.isnan(result["spin"])
        numbers = ["" if declined else f"{result[column]:.3f}" for column in columns]
        note = "declined: unlike the training data in sharpness or flux or shape" * declined
        name = f"./{name}" if name.startswith(("=", "+", "-", "@")) else name  # not a formula
        writer.writerow([name, *numbers, f"{result['strangeness']:.2f}", note])
        answered |= not declined
    return 0 if answered else 3
