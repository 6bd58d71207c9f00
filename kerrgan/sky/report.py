"""Collecting everything that is wrong with some files, to be told all at once."""

import logging
import os
from pathlib import Path

from kerrgan.errors import KerrganError

_EXAMPLES = 3
_NAMED_PROBLEMS = 50


class Report:
    """Problems stop the work and notes do not. Each is a cause with the places that have it."""

    def __init__(self) -> None:
        self.problems: dict[str, dict[str, None]] = {}
        self.notes: dict[str, dict[str, None]] = {}

    def problem(self, place: Path | str, cause: str) -> None:
        self.problems.setdefault(cause, {})[short(place)] = None

    def note(self, text: str, place: Path | str = "") -> None:
        self.notes.setdefault(text, {})[short(place)] = None

    def conclude(self) -> None:
        """Log the notes, and raise the problems as one error."""
        for line in _lines(self.notes, _EXAMPLES):
            logging.getLogger("kerrgan").warning(line)
        self.notes.clear()
        lines = self.problem_lines()
        if len(lines) > 1:
            raise KerrganError("\n  ".join([f"{len(lines)} problems:", *lines]))
        if lines:
            raise KerrganError(lines[0])

    def problem_lines(self) -> list[str]:
        return _lines(self.problems, _NAMED_PROBLEMS)


def short(place: Path | str) -> str:
    """A path as its owner would type it."""
    return str(place).removeprefix(os.getcwd() + os.sep)


def _lines(causes: dict[str, dict[str, None]], most: int) -> list[str]:
    lines = []
    for cause, places in causes.items():
        shown = most if len(places) <= most else _EXAMPLES
        named = ", ".join(list(places)[:shown])
        more = f" and {len(places) - shown} more" if len(places) > shown else ""
        lines.append(f"{named}{more}: {cause}" if named else cause)
    return lines
