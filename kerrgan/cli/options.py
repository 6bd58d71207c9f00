"""Options and printing that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kerrgan.errors import KerrganError

if TYPE_CHECKING:
    from kerrgan.library.files import Files
    from kerrgan.library.library import Library

type Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
EXTRACTORS = click.Choice(["physical", "inception"])

seed = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Random seed.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace files that exist.")
data = click.option(
    "--data",
    type=PATH,
    help="A folder, a manifest, or a prepared library or its name. [default: the library that "
    "`kerrgan prepare` last ran on, or else the stand-in]",
)

_READING = [
    click.option("--fov-uas", type=float, help="Width of the images, where files do not say."),
    click.option("--unit", help="Brightness unit, such as K or Jy/sr. [bare arrays: Jy/pixel]"),
    click.option("--array", help="Which of a file's arrays holds the images."),
    click.option(
        "--label", multiple=True, metavar="NAME=VALUE", help="Supply or override a label."
    ),
    click.option("--pattern", help="Labels in file names, such as 'a{spin}/img_{frame}.h5'."),
    click.option(
        "--select", multiple=True, metavar="NAME=VALUES", help="Keep only these, as in flow=MAD."
    ),
    click.option("--pair-inclinations", is_flag=True, help="Count 180 - i as i, mirrored."),
    click.option(
        "--turned-by-spin",
        type=float,
        metavar="DEG",
        help="Undo a turn of DEG east of north, or of -DEG for negative spins.",
    ),
    click.option(
        "--resolution", type=int, help="Pixels along a side of the library. [default: 128]"
    ),
]


@dataclass(frozen=True)
class Reading:
    """The options that say how to read a researcher's files."""

    fov_uas: float | None
    unit: str | None
    array: str | None
    label: tuple[str, ...]
    pattern: str | None
    select: tuple[str, ...]
    pair_inclinations: bool
    turned_by_spin: float | None
    resolution: int | None

    @property
    def size(self) -> int:
        from kerrgan.library.library import SIZE, SIZES

        if self.resolution not in (None, *SIZES):
            raise KerrganError(
                f"--resolution is a multiple of 32 up to {SIZES[-1]}, not {self.resolution}"
            )
        return self.resolution or SIZE

    def files(self, path: Path) -> Files:
        from kerrgan.library.files import Files
        from kerrgan.library.selection import Selection
        from kerrgan.sky.reading import Reader

        flags = {"fov_uas": self.fov_uas, "unit": self.unit, "array": self.array}
        overrides = flags | dict(map(_pair, self.label))
        reader = Reader(overrides, self.pattern, self.turned_by_spin or 0.0)
        selection = Selection.parse(map(_pair, self.select), self.pair_inclinations)
        return Files(path, reader, selection, self.size)

    def library(self, path: Path | None, announce: bool = True) -> Library:
        """Open or build a library, having said what it is."""
        from kerrgan.library import catalogue, standin

        is_standin = str(path or catalogue.default_name()) == standin.NAME and not (
            path and path.exists()
        )
        given = {name for name, value in vars(self).items() if value not in (None, (), False)}
        if (path is None or is_standin) and given - ({"resolution"} if is_standin else set()):
            raise KerrganError("options for reading files need a path to the files")
        if is_standin:
            if announce:
                say_origin(standin.ORIGIN)  # before the wait for it to render
            return catalogue.open_named(standin.name(self.size))
        library = catalogue.open_library(path and self.files(path))
        if announce:
            say_origin(library.provenance.origin)
        return library


def reading(command: Command) -> Command:
    """Add the options for reading files, and hand them over as one `reading` argument."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> Any:
        chosen = Reading(**{name: arguments.pop(name) for name in Reading.__dataclass_fields__})
        return command(reading=chosen, **arguments)

    return functools.reduce(lambda inner, option: option(inner), reversed(_READING), gathered)


def say_origin(origin: str) -> None:
    click.echo(f"Data: {origin}")


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise KerrganError(f"expected NAME=VALUE, as in spin=0.5, not {text!r}")
    return name.strip(), value.strip()


class Rhighs(click.ParamType):
    """A number, or 'all', which becomes None."""

    name = "number|all"

    def convert(self, value: Any, parameter: Any, context: Any) -> float | None:
        return None if value == "all" else click.FLOAT.convert(value, parameter, context)
