"""Commands that train and export."""

import os
from dataclasses import replace
from pathlib import Path

import click

from kerrgan.cli import options
from kerrgan.cli.data import package
from kerrgan.train.presets import PRESETS


@click.command()
@click.option(
    "--rhigh", type=options.Rhighs(), required=True, help="R_high to train for, or 'all'."
)
@options.data
@click.option("--preset", type=click.Choice(list(PRESETS)), default="fast")
@click.option("--out", type=options.PATH, help="Run folder. [default: runs/rhigh<R_high>]")
@options.seed
@click.option("--kimg", type=float, help="Thousands of frames to show. [default: the preset's]")
@click.option("--hold-out-spin", type=float, help="Leave this spin out, to test on it later.")
@click.option("--init", metavar="MODEL", help="Fine-tune this run or zoo model's generator.")
@click.option(
    "--extractor", type=options.EXTRACTORS, help="Chooses the snapshot. [default: the preset's]"
)
@click.option("--xla", is_flag=True, help="Compile the step with XLA, on one device.")
@click.option("--bfloat16", is_flag=True, help="Train the generator and critic in mixed precision.")
@options.reading
def train(
    rhigh: float | None,
    data: Path | None,
    preset: str,
    out: Path | None,
    seed: int,
    kimg: float | None,
    hold_out_spin: float | None,
    init: str | None,
    extractor: str | None,
    xla: bool,
    bfloat16: bool,
    reading: options.Reading,
) -> None:
    """Train a generator, choose its best snapshot and export it. Run it again to resume.

    With --rhigh all, each value gets a folder rhigh<R_high> under --out.
    """
    from kerrgan.train.devices import is_chief
    from kerrgan.train.job import train_generator

    recipe = PRESETS[preset]
    recipe = replace(recipe, seed=seed, kimg=recipe.kimg if kimg is None else kimg)
    recipe = replace(recipe, extractor=extractor or recipe.extractor, xla=xla, bfloat16=bfloat16)
    library = reading.library(data)
    for value in library.rhighs if rhigh is None else [rhigh]:
        named = (out or Path("runs")) / f"rhigh{value:g}"
        folder = out if out and rhigh is not None else named
        click.echo(f"Run: {folder}, preset {preset}, R_high {value:g}, {recipe.kimg:g} kimg")
        train_generator(library, value, recipe, folder, hold_out_spin, init)
        click.echo(f"Samples: {folder / 'samples.png'}")
    if is_chief():
        package(library)


@click.command()
@click.argument("model")
@click.argument("directory", type=options.PATH)
def export(model: str, directory: Path) -> None:
    """Add MODEL to DIRECTORY as the next numbered SavedModel, for TF Serving.

    `kerrgan export zoo DIRECTORY` gives each shipped model a folder, and writes models.config.
    """
    import kerrgan
    from kerrgan.models import store

    os.environ["KERAS_BACKEND"] = "tensorflow"
    whole_zoo = model == "zoo" and not Path(model).exists()
    bases = (
        {path: directory / name for name, path in store.shipped().items()}
        if whole_zoo
        else {Path(model): directory}
    )
    options.say_origin(" + ".join(sorted(set(map(store.origin, bases)))))
    for source, base in bases.items():
        loaded = kerrgan.load(source)
        from kerrgan.export import savedmodel

        click.echo(f"Exported {savedmodel.export(loaded, base)}")
    if whole_zoo:
        savedmodel.write_config(directory / "models.config", bases.values())
        click.echo(
            f"Serve with: tensorflow_model_server --model_config_file={directory / 'models.config'}"
        )
