"""The command that judges a generator."""

from dataclasses import replace
from pathlib import Path

import click

from kerrgan.cli import options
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
    from kerrgan.evaluate.assessment import Assessment
    from kerrgan.evaluate.ground import Ground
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
