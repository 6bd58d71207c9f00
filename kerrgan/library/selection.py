"""Choosing among images that must not be pooled, such as those at two inclinations."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kerrgan.errors import KerrganError
from kerrgan.library.survey import Entry
from kerrgan.sky.facts import agree, parse_facts
from kerrgan.sky.report import Report

NEVER_POOLED = ("inclination_deg", "flow", "blur_uas", "origin")
UNKNOWN = "unknown"
_SELECTABLE = (*NEVER_POOLED, "frequency_ghz", "spin", "rhigh")


@dataclass(frozen=True)
class Selection:
    wanted: Mapping[str, list[Any]] = field(default_factory=dict)  # the values to keep, by label
    pair_inclinations: bool = False  # count 180° - i as i, and mirror those images to match

    @classmethod
    def parse(cls, choices: Iterable[tuple[str, str]], pair_inclinations: bool) -> Selection:
        wanted: dict[str, list[Any]] = {}
        for spelling, text in choices:
            ((name, _),) = parse_facts({spelling: None}).items()
            if name not in _SELECTABLE:
                raise KerrganError(f"cannot select by {name}, only by {', '.join(_SELECTABLE)}")
            for part in [text] if name == "origin" else text.split(","):
                value = None if part == UNKNOWN else parse_facts({name: part})[name]
                wanted.setdefault(name, []).append(value)
        return cls(wanted, pair_inclinations)

    def apply(self, entries: list[Entry], report: Report) -> list[Entry]:
        if self.pair_inclinations:
            entries = self._paired(entries)
        for name, values in self.wanted.items():
            kept = [e for e in entries if any(_same(name, label(e, name), v) for v in values)]
            asked = f"--select {name}={','.join(map(show, values))}"
            if entries and not kept:
                report.problem("", f"{asked} matches nothing; there are {_choices(entries, name)}")
            elif name != "spin" and (lost := {e.spin for e in entries} - {e.spin for e in kept}):
                hint = "; --pair-inclinations would keep those at 180 - i"
                spins = ", ".join(sorted(map(show, lost)))
                report.note(f"{asked} removes every image of spin {spins}{hint * ('inc' in name)}")
            entries = kept
        return entries

    def check_pooling(self, entries: list[Entry], report: Report) -> None:
        for name in NEVER_POOLED:
            if name not in self.wanted and len(values := distinct(entries, name)) > 1:
                report.problem(
                    "",
                    f"the images differ in {name}: {_choices(entries, name)}. "
                    f"Choose with --select {name}={show(values[0])}",
                )

    def _paired(self, entries: list[Entry]) -> list[Entry]:
        known = [e for e in entries if e.inclination_deg is not None]
        if not known:
            return entries
        asked = self.wanted.get("inclination_deg", [None])[0]
        view = max(known, key=lambda e: e.spin or 0).inclination_deg if asked is None else asked
        return [
            replace(e, inclination_deg=180 - e.inclination_deg, mirrored=True)
            if e.inclination_deg is not None and (e.inclination_deg > 90) != ((view or 0) > 90)
            else e
            for e in entries
        ]


def label(entry: Entry, name: str) -> Any:
    value = getattr(entry, name)
    return value or 0.0 if name == "blur_uas" else value


def distinct(entries: list[Entry], name: str) -> list[Any]:
    """A label's values, the commonest first, with those that differ only by rounding as one."""
    values: list[Any] = []
    for value, _ in Counter(label(entry, name) for entry in entries).most_common():
        if not any(_same(name, value, other) for other in values):
            values.append(value)
    return values


def show(value: Any) -> str:
    return UNKNOWN if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _same(name: str, first: Any, second: Any) -> bool:
    if name == "frequency_ghz" and first and second:
        return bool(abs(first - second) < 0.51)  # neighbouring bands are different channels
    return agree(name, first, second)


def _choices(entries: list[Entry], name: str) -> str:
    counts = Counter(show(label(entry, name)) for entry in entries)
    return ", ".join(f"{value} ({count} images)" for value, count in sorted(counts.items()))
