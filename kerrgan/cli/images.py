"""Commands that write images."""

from pathlib import Path
from typing import Any

import click

from kerrgan.cli import options
from kerrgan.errors import KerrganError

_OUT_HELP = "A .h5, .npz, .png or .fits file, or a folder for FITS files."
_blur = click.option("--blur-uas", type=float, default=0.0, help="FWHM of a Gaussian beam.")


def _position_angle(default: str) -> options.Command:
    def parse(context: click.Context, parameter: click.Parameter, value: Any) -> float | None:
        return None if value == "random" else click.FLOAT.convert(value, parameter, context)

    help_text = "Degrees east of north to turn images by, or 'random'."
    return click.option("--position-angle", default=default, callback=parse, help=help_text)


@click.command()
@click.argument("model")
@click.option("--spin", help="One spin, a list a,b,c or a range low:high. [default: all trained]")
@click.option("-n", type=click.IntRange(1, 10**8), help="Images in all. [default: one a spin]")
@options.seed
@click.option("--out", type=options.PATH, default="generated", help=_OUT_HELP)
@_blur
@_position_angle("0")
@options.overwrite
def generate(
    model: str,
    spin: str | None,
    n: int | None,
    seed: int,
    out: Path,
    blur_uas: float,
    position_angle: float | None,
    overwrite: bool,
) -> None:
    """Write images from MODEL, a run folder or a name in the zoo."""
    import kerrgan
    from kerrgan.models import store
    from kerrgan.sky.writing import check_output, write_images
    from kerrgan.synthesis import Spins, View, generated

    trained = store.describe(model, "image generator")["card"]["spins"]
    options.say_origin(store.origin(model))
    chosen = Spins.parse(spin) if spin is not None else Spins((min(trained), max(trained)), True)
    spins = chosen.spread(n or (len(trained) if chosen.is_range else len(chosen.values)))
    view = View(blur_uas, position_angle)
    check_output(out, overwrite)
    generator = kerrgan.load(model)
    if outside := int(generator.card.is_extrapolated(spins).sum()):
        span = f"{min(trained):g} to {max(trained):g}"
        click.echo(f"Note: {outside} images are extrapolated beyond the spins {span}", err=True)
    write_images(
        out, *generated(generator, Path(model).resolve().name, spins, seed, view), overwrite
    )
    click.echo(f"Wrote {len(spins)} synthetic images to {out}")


@click.command()
@click.argument("out", type=options.PATH)
@click.option("--spin", default="-0.94,-0.5,0,0.5,0.94", help="A spin, a list, or low:high:step.")
@click.option("--rhigh", default="1,5,10,20,40,80,160", help="One value or a list.")
@click.option("--frequency-ghz", default="230,345", help="One value or a list.")
@click.option("--inclination", type=float, default=163.0, help="Degrees from the disc's axis.")
@click.option("--frames", type=int, default=101, help="For each spin and R_high.")
@click.option("--pixels", type=int, default=160)
@click.option("--fov-uas", type=float, default=160.0)
@options.seed
@_blur
@_position_angle("0")
@options.overwrite
def simulate(
    out: Path,
    spin: str,
    rhigh: str,
    frequency_ghz: str,
    inclination: float,
    frames: int,
    pixels: int,
    fov_uas: float,
    seed: int,
    blur_uas: float,
    position_angle: float | None,
    overwrite: bool,
) -> None:
    """Ray-trace stand-in images, which are not GRMHD.

    OUT is a .h5, .npz, .png or .fits file, or a folder for FITS files.
    """
    from kerrgan.library import standin
    from kerrgan.physics.simulation import Simulation
    from kerrgan.sky.writing import write_images
    from kerrgan.synthesis import Spins, View, simulated

    options.say_origin(standin.ORIGIN)
    spins = Spins.parse(spin)
    if spins.is_range:
        raise KerrganError(f"each spin is a whole movie, so give the range a step: {spin}:0.25")
    rhighs, frequencies = _numbers("--rhigh", rhigh), _numbers("--frequency-ghz", frequency_ghz)
    simulation = Simulation(0, rhighs, frequencies, inclination, frames, seed, pixels, fov_uas)
    distinct = tuple(dict.fromkeys(spins.values))
    product, batches = simulated(simulation, distinct, View(blur_uas, position_angle))
    write_images(out, product, batches, overwrite)
    click.echo(f"Wrote {product.count} frames at {len(frequencies)} frequencies to {out}")


@click.command()
@click.argument("run", type=options.PATH)
@click.option("--ratio", type=float, default=4.0, help="Generated images for each training frame.")
@click.option("--out", type=options.PATH, required=True, help="Folder for the three splits.")
@click.option("--format", "suffix", type=click.Choice(["h5", "npz"]), default="h5")
@options.seed
@_position_angle("random")
@click.option(
    "--stir/--no-stir", default=True, help="Give generated turbulence a random spin and turn."
)
@options.overwrite
@click.option("--data", type=options.PATH, help="The run's library, if it has moved.")
@options.reading
def augment(
    run: Path,
    ratio: float,
    out: Path,
    suffix: str,
    seed: int,
    position_angle: float | None,
    stir: bool,
    overwrite: bool,
    data: Path | None,
    reading: options.Reading,
) -> None:
    """Write RUN's training frames plus generated ones, and its untouched other splits."""
    from kerrgan.augmentation import Augmentation
    from kerrgan.models import store

    store.describe(run, "image generator")
    options.say_origin(store.origin(run))
    library = reading.library(data, announce=False) if data else None
    augmentation = Augmentation(run, ratio, seed, position_angle, library, stir)
    for path, count in augmentation.write(out, f".{suffix}", overwrite).items():
        click.echo(f"Wrote {count} images to {path}")


def _numbers(flag: str, text: str) -> tuple[float, ...]:
    try:
        return tuple(sorted(set(map(float, text.split(",")))))
    except ValueError:
        raise KerrganError(f"{flag} takes a number or a list a,b,c, not {text!r}") from None
