"""The report: one HTML file that needs nothing else, and the same figures as JSON."""

import base64
import io
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from kerrgan.evaluate import figures
from kerrgan.evaluate.assessment import FORMAT, Assessment
from kerrgan.evaluate.tables import Rows, check_rows, distance_rows, regression_rows, sample_rows
from kerrgan.storage import staged, write_record

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1140px; margin: 2em auto; padding: 0 1em;
  color: #222; background: white; overflow-wrap: anywhere }
img { max-width: 100%; display: block; margin: .5em 0 } h2 { margin: 1.6em 0 .2em }
div { overflow-x: auto } table { border-collapse: collapse; margin: .6em 0; overflow-wrap: normal }
th, td { padding: .25em .9em .25em .4em; text-align: left; border-bottom: 1px solid #ddd }
.origin { background: #fff3cd; padding: .6em .9em; border-left: 4px solid #d9a400 }
.pass { background: #d7f0dc } .fail { background: #f8d3d0; font-weight: bold }
.inconclusive { background: #fff3cd } .unsupported { color: #777 }
"""


def write_report(assessment: Assessment, folder: Path) -> dict[str, Any]:
    """Write report.html and metrics.json, and return the metrics."""
    metrics = assessment.metrics()
    page = "\n".join(_page(assessment, metrics))
    write_record(folder / "metrics.json", FORMAT, metrics)
    with staged(folder / "report.html") as draft:
        draft.write_text(page, encoding="utf-8")
    return metrics


def _page(assessment: Assessment, metrics: dict[str, Any]) -> Iterator[str]:
    evidence, card, title = assessment.evidence, assessment.model.card, escape(assessment.name)
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}: evidence</title><style>{_STYLE}</style><h1>{title}</h1>"
    yield f'<p class="origin">Data: {escape(card.data.origin)}</p>'
    yield from _section(
        "Verdicts",
        f"R_high {card.rhigh:g}, judged by {metrics['reference']}. A check passes or "
        "fails only if its whole interval does. The floor is the training frames' own "
        "score, and the rival is a PCA and Gaussian emulator in the same ring-aligned encoding.",
        _table(check_rows(metrics)),
    )
    yield from _section(
        "Sample sizes",
        "Neighbouring frames are alike, so intervals use their effective number.",
        _table(sample_rows(metrics)),
    )
    yield from _section(
        "Distances",
        f"Features: {metrics['extractor']}. The error is the RMS shift of all physical "
        "statistics' means, in true deviations, noise included. Compare FID only within a group.",
        _table(distance_rows(metrics)),
    )
    for setting, result in metrics["regression"].items():
        yield from _section(
            f"Spin regression, {setting} setting",
            f"Mean ± standard error over {result['seeds']} seeds. R is real, and S is generated.",
            _table(regression_rows(result)),
            _picture(figures.predictions(result["tests"]), "predicted against true spin"),
        )
    ghz = f"{card.data.frequencies_ghz[0]:g} GHz"
    sky = f"{ghz}, north up and east left, on one linear scale from zero."
    pictures = [
        ("Real, generated and nearest training frames", sky, figures.side_by_side(evidence)),
        (
            "One z at every spin",
            "The turbulence stays and the ring moves.",
            figures.sweep(evidence, assessment.model.generate),
        ),
        ("Through a 20 µas beam", sky, figures.blurred(evidence)),
        ("Mean images", sky, figures.maps(evidence, "mean")),
        ("Deviation from the mean", sky, figures.maps(evidence, "deviation")),
        (
            "Statistics against spin",
            "Bars are one frame's deviation.",
            figures.against_spin(evidence),
        ),
        (
            "Visibility amplitudes",
            f"{ghz}, on the baselines of 11 April 2017.",
            figures.amplitudes(evidence),
        ),
        ("Closure phases", f"{ghz}, all spins together.", figures.closure_phases(evidence)),
        ("Spectra of the turbulence", f"{ghz}, at the trained spins.", figures.spectra(evidence)),
    ]
    for heading, text, figure in pictures:
        yield from _section(heading, text, _picture(figure, heading))


def _section(heading: str, text: str, *html: str) -> Iterable[str]:
    return f"<h2>{escape(heading)}</h2><p>{escape(text)}</p>", *html


def _table(rows: Rows) -> str:
    def cell(text: str) -> str:
        marked = text in ("pass", "fail", "inconclusive", "unsupported")
        return f'<td class="{text}">{text}' if marked else f"<td>{escape(text)}"

    head = "".join(f"<th>{escape(text)}" for text in rows[0])
    body = "".join(f"<tr>{''.join(map(cell, row))}" for row in rows[1:])
    return f"<div><table><tr>{head}{body}</table></div>"


def _picture(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'
