"""Facts about an image, such as its spin or its scale, and how several sources combine."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kerrgan.errors import KerrganError

type Facts = dict[str, Any]


def parse_number(value: Any) -> float:
    """A number as people type it, with a decimal comma or a typographic minus if they like."""
    if not isinstance(value, str):
        return float(value)
    text = value.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("its comma could mark decimals or thousands")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError("it is not a number") from None


def _within(low: float, high: float) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        number = parse_number(value)
        if not low <= number <= high:
            raise ValueError(f"it must be from {low:g} to {high:g}")
        return number + 0.0  # -0 is 0

    return parse


def _frame(value: Any) -> int:
    number = _within(0, 1e15)(value)
    if not number.is_integer():
        raise ValueError("it must be a whole number")
    return int(number)


def _frequencies(value: Any) -> float | tuple[float, ...]:
    """One frequency, or one for each channel of an array, written as 230+345."""
    parts = re.split(r"(?<![eE])\+", value) if isinstance(value, str) else value
    ghz = _within(1e-3, 1e6)
    if not isinstance(parts, list | tuple):
        return ghz(parts)
    return tuple(map(ghz, parts)) if len(parts) > 1 else ghz(parts[0])


def _text(value: Any) -> str:
    return str(value).strip()


@dataclass(frozen=True)
class Kind:
    parse: Callable[[Any], Any]
    aliases: tuple[str, ...] = ()
    absolute: float = 0.0  # differences within these are put down to rounding
    relative: float = 1e-6


KINDS = {
    "spin": Kind(_within(-1, 1), ("a", "astar", "bhspin"), absolute=0.0051),
    "rhigh": Kind(_within(1e-3, 1e6), ("rh",), relative=1e-3),
    "frequency_ghz": Kind(_frequencies, ("frequency", "freq", "freqghz", "nu"), relative=0.015),
    "inclination_deg": Kind(_within(0, 180), ("inclination", "inc", "incl", "i"), absolute=0.51),
    "flow": Kind(lambda value: _text(value).upper(), ("flowtype", "accretion")),
    "frame": Kind(_frame, ("dump", "snapshot"), relative=0),
    "time": Kind(_within(-1e30, 1e30), ("t",), absolute=0.51),
    "blur_uas": Kind(_within(0, 1e9), ("blur",), absolute=0.51),
    "position_angle_deg": Kind(_within(-720, 720), ("positionangle", "pa"), absolute=0.51),
    "fov_uas": Kind(_within(1e-3, 1e12), ("fov",), relative=0.01),
    "unit": Kind(_text, ("bunit", "units")),
    "origin": Kind(_text),
    "array": Kind(_text),
}


def squash(name: str) -> str:
    """A name without its case, spaces or punctuation: "R_high" and "rhigh" are the same."""
    return re.sub(r"[\W_]", "", name.casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))


_NAMES = {squash(alias): name for name, kind in KINDS.items() for alias in (name, *kind.aliases)}


def fact_name(spelling: str) -> str | None:
    return _NAMES.get(squash(spelling))


def parse_facts(raw: Mapping[str, Any]) -> Facts:
    """Check and convert facts under any of their names. None stays None."""
    facts = {}
    for spelling, value in raw.items():
        name = spelling if spelling in KINDS else fact_name(spelling)
        if name is None:
            raise KerrganError(f"unknown label {spelling!r}; the labels are {', '.join(KINDS)}")
        try:
            facts[name] = None if value is None else KINDS[name].parse(value)
        except (ValueError, TypeError) as error:
            shown = repr(value) if isinstance(value, str) else value
            raise KerrganError(f"{name} cannot be {shown}: {error}") from None
    return facts


def agree(name: str, first: Any, second: Any) -> bool:
    if isinstance(first, int | float) and isinstance(second, int | float):
        kind = KINDS[name]
        return math.isclose(first, second, rel_tol=kind.relative, abs_tol=kind.absolute)
    return bool(str(first).casefold() == str(second).casefold())


def reconcile(
    found: Mapping[str, Facts], stated: Mapping[str, Facts], note: Callable[[str], None]
) -> Facts:
    """Combine what was `found` in and around a file with what the user `stated`, each by source.

    Found facts must agree, and the first source's digits are kept. Stated ones override them,
    the last source winning, with a note.
    """
    facts: Facts = {}
    sources, overridden = {}, {name for given in stated.values() for name in given}
    for source, given in found.items():
        for name, value in given.items():
            if name not in facts:
                facts[name], sources[name] = value, source
            elif not (facts[name] is None or name in overridden or agree(name, facts[name], value)):
                raise KerrganError(
                    f"{name} is {facts[name]} in {sources[name]} but {value} in {source}; "
                    f"say which with a manifest or --label {name}=..."
                )
    for source, given in stated.items():
        for name, value in given.items():
            known = name != "array" and facts.get(name) is not None
            if known and not agree(name, facts[name], value):
                note(f"{name} from {source} overrides a different one in {sources[name]}")
            facts[name], sources[name] = value, source
    return facts
