"""Commands that judge a generator, and that train and use a spin estimator."""

import csv
import math
import sys
from dataclasses import replace
from pathlib import Path

import click

from kerrgan.cli import options
from kerrgan.errors import KerrganError
from kerrgan.train.presets import REGRESSOR, SETTINGS


@click.command()
@click.argument("model")
@click.option("--out", type=options.PATH, help="[default: the run folder, or reports/MODEL]")
@click.option(
    "--extractor", type=options.EXTRACTORS, default="physical", help="Features for FID and KID."
)
@click.option(
    "--fresh",
    type=int,
    metavar="N",
    help="Judge by N new stand-in frames a spin, also between spins.",
)
@click.option(
    "--regression", is_flag=True, help="Add the paper's Table 5: four fits for each seed."
)
@click.option(
    "--setting",
    type=click.Choice(list(SETTINGS)),
    multiple=True,
    default=["idealised"],
    help="For --regression; may be repeated.",
)
@click.option("--seeds", type=click.IntRange(1, 100), default=3, help="For --regression.")
@click.option(
    "--kimg",
    type=float,
    default=REGRESSOR.kimg,
    help="For --regression: thousands of images a fit.",
)
@options.seed
@click.option("--data", type=options.PATH, help="The model's library, if it has moved.")
@options.reading
def evaluate(
    model: str,
    out: Path | None,
    extractor: str,
    fresh: int | None,
    regression: bool,
    setting: tuple[str, ...],
    seeds: int,
    kimg: float,
    seed: int,
    data: Path | None,
    reading: options.Reading,
) -> None:
    """Write report.html and metrics.json for MODEL, a run folder or a name in the zoo."""
    import kerrgan
    from kerrgan.evaluate import tables
    from kerrgan.library.inventory import table
    from kerrgan.models import store
    from kerrgan.storage import exclusive
    from kerrgan.train.job import check_extractor, library_of

    card = store.describe(model, "image generator")["card"]
    options.say_origin(card["data"]["origin"])
    check_extractor(extractor)
    recipe = replace(REGRESSOR, kimg=kimg)
    library = library_of(model, reading.library(data, announce=False) if data else None)
    name = Path(model).resolve().name
    out = out or (Path(model) if Path(model).is_dir() else Path("reports", name))
    generator = kerrgan.load(model)
    from kerrgan.evaluate.assessment import Assessment, Ground
    from kerrgan.evaluate.report import write_report

    ground = Ground.of(generator, library)
    ground = ground if fresh is None else ground.refreshed(fresh)
    with exclusive(out):
        assessment = Assessment.of(name, generator, ground, extractor, seed)
        if regression and len(card["spins"]) < 2:
            click.echo("Note: one spin cannot support the regression protocol", err=True)
        elif regression:
            for each in dict.fromkeys(setting):
                chosen = replace(recipe, setting=SETTINGS[each])
                assessment.regressions[each] = ground.regress(
                    generator, chosen, seeds, out / "fits"
                )
        metrics = write_report(assessment, out)
    shown = [tables.check_rows(metrics), tables.sample_rows(metrics)]
    for headings, *rows in [*shown, *map(tables.regression_rows, metrics["regression"].values())]:
        click.echo("\n".join(["", *table(headings, rows)]))
    click.echo(f"\nReport: {out / 'report.html'}")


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
@click.option("--kimg", type=float, default=2 * REGRESSOR.kimg, help="Thousands of images to show.")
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

    recipe = replace(REGRESSOR, setting=SETTINGS[setting], kimg=kimg, seed=seed)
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
