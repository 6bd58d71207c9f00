"""The report's pictures and plots."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kerrgan.evaluate import interferometry
from kerrgan.evaluate.evidence import GENERATED, REFERENCE, RIVAL, TRAINING, AtSpin, Evidence
from kerrgan.evaluate.selection import Generate
from kerrgan.evaluate.statistics import BEAM_UAS
from kerrgan.library.library import even_places
from kerrgan.sky.resample import blur
from kerrgan.sky.sheet import draw_sheet

COLOURS = {REFERENCE: "black", TRAINING: "0.6", GENERATED: "#d95f02", RIVAL: "#1f78b4"}
_PLOTTED = (
    "flux_jy size_uas spectral_index ring_diameter_uas ring_width_uas ring_east_uas asymmetry "
    "position_angle_deg log_depression spiral_pitch_deg blurred_ring_diameter_uas blurred_asymmetry"
)


def side_by_side(evidence: Evidence) -> Figure:
    panels, titles = [], []
    for at in _few(evidence):
        made = at.sets[GENERATED]
        panels += [at.sets[REFERENCE].examples[0]]
        titles += [f"real, a = {at.spin:+.2f}" + " (unseen)" * (not at.seen)]
        for example, row in zip(made.examples[:2], made.nearest_row, strict=False):
            panels += [example, evidence.training[row : row + 1].images()[0, ..., 0]]
            titles += [
                "generated",
                f"its nearest training frame\na = {evidence.training.spins[row]:+.2f}",
            ]
        panels += [at.sets[RIVAL].examples[0]]
        titles += ["PCA rival"]
    return draw_sheet(np.array(panels), titles, evidence.data.fov_uas, columns=6)


def sweep(evidence: Evidence, generate: Generate) -> Figure:
    trained = evidence.training.spins
    spins = np.unique(np.linspace(trained.min(), trained.max(), 12))
    images = np.concatenate([generate(spin, 1, 0)[..., 0] for spin in spins])
    titles = [f"a = {spin:+.2f}" for spin in spins]
    return draw_sheet(images, titles, evidence.data.fov_uas, columns=6)


def blurred(evidence: Evidence) -> Figure:
    chosen = [(at, role) for role in (REFERENCE, GENERATED) for at in _few(evidence)]
    images = np.array([at.sets[role].examples[0] for at, role in chosen])
    titles = [f"{_who(role)}, a = {at.spin:+.2f}" for at, role in chosen]
    images = blur(images, BEAM_UAS / evidence.data.pixel_uas)
    return draw_sheet(images, titles, evidence.data.fov_uas, "", max(len(chosen) // 2, 2), BEAM_UAS)


def maps(evidence: Evidence, kind: str) -> Figure:
    """`kind` is "mean" or "deviation"."""
    rows = [[at.real[-1] for at in _few(evidence)], [at.sets[GENERATED] for at in _few(evidence)]]
    images = np.array([getattr(measured, kind) for row in rows for measured in row])
    titles = [
        f"{who}, a = {at.spin:+.2f}" for who in ("real", "generated") for at in _few(evidence)
    ]
    return draw_sheet(images, titles, evidence.data.fov_uas, columns=max(len(rows[0]), 2))


def against_spin(evidence: Evidence) -> Figure:
    names = evidence.spins[0].truth.names
    found = [
        next((n for n in names if n.startswith(f"{wanted}@")), None) for wanted in _PLOTTED.split()
    ]
    figure, panels = _grid(len(plotted := [name for name in found if name]), 4)
    for axes, name in zip(panels, plotted, strict=True):
        for offset, role, spins in _roles(evidence):
            columns = [at.sets[role].table[name] for at in spins]
            x = [at.spin + 0.025 * offset for at in spins]
            style: dict[str, Any] = {
                "color": COLOURS[role],
                "label": role,
                "fmt": ".",
                "linewidth": 1,
            }
            axes.errorbar(x, [c.mean() for c in columns], [c.std() for c in columns], **style)
        axes.set(
            xlabel="spin",
            title=name.replace("_", " ").replace("@", ", ") + " GHz",
            xlim=(-1.05, 1.05),
        )
    return _with_legend(figure)


def amplitudes(evidence: Evidence) -> Figure:
    uv = interferometry.wavelengths(interferometry.night_m(), evidence.data.frequencies_ghz[0])
    figure, panels = _grid(len(_few(evidence)), 5)
    for axes, at in zip(panels, _few(evidence), strict=True):
        for role in (REFERENCE, GENERATED):
            values = at.sets[role].amplitudes
            style: dict[str, Any] = {
                "color": COLOURS[role],
                "label": role,
                "fmt": ".",
                "linewidth": 0.5,
                "alpha": 0.7,
            }
            axes.errorbar(np.hypot(*uv.T) / 1e9, values.mean(axis=0), values.std(axis=0), **style)
        axes.set(
            xlabel="baseline (Gλ)", ylabel="amplitude (Jy)", title=f"a = {at.spin:+.2f}", ylim=0
        )
    return _with_legend(figure)


def closure_phases(evidence: Evidence) -> Figure:
    figure, panels = _grid(len(interferometry.TRIANGLES), 3)
    for axes, (triangle, hour) in zip(panels, interferometry.TRIANGLES.items(), strict=True):
        name = f"closure_phase_deg_{'-'.join(triangle)}@{evidence.data.frequencies_ghz[0]:g}"
        for role in (REFERENCE, GENERATED, RIVAL):
            phases = np.concatenate([at.sets[role].table[name] for at in evidence.spins])
            style: dict[str, Any] = {
                "color": COLOURS[role],
                "label": role,
                "histtype": "step",
                "density": True,
            }
            axes.hist((phases + 180) % 360 - 180, 30, range=(-180, 180), **style)
        axes.set(
            xlabel="closure phase (°)", title=f"{'-'.join(triangle)}, {hour:g} h UTC", yticks=[]
        )
    return _with_legend(figure)


def spectra(evidence: Evidence) -> Figure:
    figure, (power, ratio, plane) = _grid(3, 3)
    mean = {
        role: np.mean([at.sets[role].spectrum for at in evidence.seen], axis=0) + 1e-30
        for role in COLOURS
    }
    size = evidence.data.size
    cycles = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.arange(size // 2 + 1))
    rings = cycles.round().astype(int).ravel()
    radial = {
        role: (np.bincount(rings, m.ravel()) / np.bincount(rings))[1:] for role, m in mean.items()
    }
    for role, values in radial.items():
        k = np.arange(1, len(values) + 1)
        power.loglog(k, values, color=COLOURS[role], label=role)
        ratio.semilogx(k, values / radial[REFERENCE], color=COLOURS[role])
    power.set(xlabel="cycles across the frame", title="residual power")
    ratio.set(xlabel="cycles across the frame", title="over the reference", ylim=(0, 2))
    excess = np.fft.fftshift(np.log10(mean[GENERATED] / mean[REFERENCE]), 0)
    extent = 0, size / 2, -size / 2, size / 2
    drawn = plane.imshow(
        excess, "RdBu_r", vmin=-1, vmax=1, origin="lower", extent=extent, aspect="auto"
    )
    plane.set(xlabel="cycles, east-west", ylabel="north-south", title="log₁₀ generated / reference")
    figure.colorbar(drawn)
    return _with_legend(figure)


def predictions(tests: dict[str, dict[str, Any]]) -> Figure:
    arms = list(next(iter(tests.values())))
    figure, panels = _grid(len(arms), 4)
    for axes, arm in zip(panels, arms, strict=True):
        axes.plot([-1, 1], [-1, 1], color="0.8", linewidth=1)
        for name, results in tests.items():
            x, y, bar = (results[arm][key] for key in ("spins", "answer_mean", "answer_deviation"))
            axes.errorbar(x, y, bar, fmt=".", label=name)
        axes.set(xlabel="true spin", ylabel="predicted spin", title=arm)
    return _with_legend(figure)


def _few(evidence: Evidence) -> list[AtSpin]:
    """At most six spins, with unseen ones among them."""

    def spread(spins: list[AtSpin], most: int) -> list[AtSpin]:
        return [spins[place] for place in even_places(len(spins), most)]

    unseen = spread(evidence.unseen, 3)
    return sorted(unseen + spread(evidence.seen, 6 - len(unseen)), key=lambda at: at.spin)


def _roles(evidence: Evidence) -> Iterator[tuple[int, str, list[AtSpin]]]:
    for offset, role in enumerate((TRAINING, REFERENCE, GENERATED, RIVAL), start=-1):
        yield offset, role, [at for at in evidence.spins if role in at.sets]


def _who(role: str) -> str:
    return "real" if role == REFERENCE else role


def _grid(count: int, most_columns: int) -> tuple[Figure, list[Axes]]:
    rows = -(-count // most_columns)
    columns = -(-count // rows)
    figure = Figure((min(3.6 * columns, 11.4), 2.7 * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _with_legend(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.title.set_fontsize(10)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=4,
        frameon=False,
    )
    return figure
