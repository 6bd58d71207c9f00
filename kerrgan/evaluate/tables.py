"""A report's metrics as rows of text, headings first, for a page or a terminal."""

from typing import Any

type Rows = list[list[str]]
_ROLES = {"generated": "generated", "rival": "PCA rival", "training": "real (floor)"}


def check_rows(metrics: dict[str, Any]) -> Rows:
    rows = [["check", "verdict", "value", "interval", "limit", "floor", "rival", "measure"]]
    for check in metrics["checks"]:
        value, limit, floor, rival = (
            _number(check[key]) for key in ("value", "limit", "floor", "rival")
        )
        interval = " to ".join(map(_number, check["interval"] or ()))
        limit = limit and f"{'≥' if check['at_least'] else '≤'} {limit}"
        rows.append(
            [
                check["name"],
                check["verdict"],
                value,
                interval,
                limit,
                floor,
                rival,
                check["measure"],
            ]
        )
    return rows


def sample_rows(metrics: dict[str, Any]) -> Rows:
    spins = metrics["spins"]
    return [
        ["spin", *(f"{at['spin']:+.2f}" + " (unseen)" * (not at["trained"]) for at in spins)],
        ["reference frames", *(str(at["reference_frames"]) for at in spins)],
        ["effective sample size", *(f"{at['effective_frames']:.1f}" for at in spins)],
    ]


def distance_rows(metrics: dict[str, Any]) -> Rows:
    rows = [["spins", "frames", "error", "FID", "KID", "precision", "recall"]]
    for group, by_role in metrics["distances"].items():
        for role, distances in by_role.items():
            error = _number(metrics["error"][group].get(role))
            rows.append(
                [group, _ROLES[role], error, *(f"{value:.3g}" for value in distances.values())]
            )
    return rows


def regression_rows(result: dict[str, Any]) -> Rows:
    return [["test frames", "arm", "R²", "RMSE", "bias"]] + [
        [test, arm, *(with_error(scores.get(key)) for key in ("r2", "rmse", "bias"))]
        for test, by_arm in result["tests"].items()
        for arm, scores in by_arm.items()
    ]


def with_error(score: dict[str, Any] | None) -> str:
    if score is None:
        return ""
    return " ± ".join(f"{value:.4f}" for value in score.values() if value is not None)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
