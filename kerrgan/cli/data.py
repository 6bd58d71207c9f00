"""Commands that look at libraries and prepare them."""

import io
import logging
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kerrgan.cli import options

if TYPE_CHECKING:
    from kerrgan.library.library import Library


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH)
@click.option("--sheet", type=options.PATH, help="Draw some of the images into this PNG.")
@options.overwrite
@options.reading
def inspect(
    paths: tuple[Path, ...], sheet: Path | None, overwrite: bool, reading: options.Reading
) -> None:
    """List what would be read from PATHS: labels, shape, scale, flux and gaps."""
    from kerrgan.library import catalogue, inventory
    from kerrgan.library.survey import survey
    from kerrgan.sky.discovery import Discovery
    from kerrgan.sky.report import Report
    from kerrgan.storage import refuse_existing

    if sheet:
        refuse_existing(sheet, overwrite)
    if len(paths) <= 1 and (not paths or catalogue.is_prepared(paths[0])):
        library = reading.library(paths[0] if paths else None)
        click.echo("\n".join(inventory.describe_library(library)))
        if sheet:
            inventory.draw_library(library, sheet)
        return

    report, files, entries = Report(), reading.files(paths[0]), []
    listed = Discovery()
    for path in paths:
        found, more = survey(path, files.reader, report)
        entries += more
        listed.files |= found.files
    entries = files.selection.apply(entries, report)
    if entries:
        unlabelled = f"images from {', '.join(path.name for path in paths[:3])}"
        options.say_origin(" + ".join(sorted({entry.origin or unlabelled for entry in entries})))
        click.echo("\n".join(inventory.describe_files(entries)))
        if sheet:
            inventory.draw_files(entries, listed, files.reader, sheet)
        readiness = Report()
        files.check(entries, readiness)
        verdict = "Before training on these:" if readiness.problems else "Ready for training."
        click.echo("\n  ".join([f"\n{verdict}", *readiness.problem_lines()]))
    report.conclude()


@click.command()
@click.argument("path", type=options.PATH, required=False)
@options.reading
def prepare(path: Path | None, reading: options.Reading) -> None:
    """Build the TFDS dataset eht_grmhd from PATH, and make that library the default.

    `kerrgan prepare standin` goes back to the stand-in.
    """
    from kerrgan.library import catalogue

    library = reading.library(path)
    name = catalogue.register(library)
    catalogue.set_default(name)
    click.echo(f"Library {name}, now the default: {len(library)} frames in {library.folder}")
    package(library)


def package(library: Library) -> None:
    from importlib.util import find_spec

    if not find_spec("tensorflow"):
        return  # training on JAX needs only the library itself
    from kerrgan.runtime import start_keras

    start_keras()
    from kerrgan import datasets

    datasets.builder.tfds.disable_progress_bar()
    logging.getLogger("absl").setLevel(
        logging.ERROR
    )  # it warns that a new dataset is not yet there
    with redirect_stdout(io.StringIO()):  # TFDS announces downloads that never happen
        name = datasets.package(library)
    click.echo(f'Dataset: tfds.load("{name}")')
