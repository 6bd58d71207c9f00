"""Contact sheets, drawn as the field draws them: north up, east left, one scale from zero."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray

_PANEL_INCHES, _LINE_INCHES = 1.9, 0.19
_BRIGHTEST_PERCENTILE = 99.9


def draw_sheet(
    images: NDArray,
    titles: Sequence[str],
    fov_uas: float,
    caption: str = "",
    columns: int | None = None,
    beam_uas: float = 0,
) -> Figure:
    """A grid of (n, rows, columns) images, with a title on each and a caption underneath."""
    columns = columns or math.ceil(math.sqrt(len(images)))
    rows = math.ceil(len(images) / columns)
    size = images.shape[-1]
    # One mosaic draws far faster than an axes for each panel.
    tiles = np.zeros((rows * columns, size, size), np.float32)
    tiles[: len(images)] = images
    mosaic = tiles.reshape(rows, columns, size, size)[::-1].transpose(0, 2, 1, 3)

    width = max(columns, 2) * _PANEL_INCHES
    lines = [part for line in caption.splitlines() for part in textwrap.wrap(line, int(14 * width))]
    footer = _LINE_INCHES * (len(lines) + 0.5) if lines else 0
    height = width * rows / columns + footer
    figure = Figure((width, height), dpi=110, facecolor="black")
    axes = figure.add_axes((0, footer / height, 1, 1 - footer / height))
    axes.set_axis_off()
    axes.imshow(
        mosaic.reshape(rows * size, columns * size),
        cmap="afmhot",
        vmin=0,
        vmax=np.percentile(images, _BRIGHTEST_PERCENTILE) or None,
        origin="lower",
        extent=(0, columns, 0, rows),
        interpolation="bicubic",
    )
    style: dict = {"color": "white", "fontsize": 8.5, "parse_math": False}
    for i, title in enumerate(titles):
        axes.text(i % columns + 0.03, rows - i // columns - 0.03, title, va="top", **style)
    bar_uas = float(f"{fov_uas / 4:.0e}")
    axes.plot([0.05, 0.05 + bar_uas / fov_uas], [0.05, 0.05], color="white", linewidth=1.5)
    axes.text(0.05, 0.08, f"{bar_uas:g} µas", **style)
    if beam_uas:
        radius = beam_uas / fov_uas / 2
        axes.add_patch(Circle((0.95 - radius, 0.05 + radius), radius, fill=False, color="white"))
    figure.text(0.05 / width, 0.05 / height, "\n".join(lines), va="bottom", **style)
    return figure
