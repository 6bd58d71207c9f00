"""Labels that the field's libraries write into the names of files and folders."""

import re
from functools import lru_cache
from pathlib import Path

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import Facts, fact_name, parse_facts

_NUMBER = r"\d+(?:\.\d*|p\d+)?(?:[eE]\+?\d+)?"
_SPIN = r"[+-]?(?:[01](?:[.p]\d+)?|\.\d+)(?![.,/od]?\d)"
_WORD = r"(?<![A-Za-z])"
_ALONE = r"(?<![A-Za-z\d])"
_FOLDERS_READ = 6

# Whole names whose fields are known by their place.
_ILLINOIS = re.compile(
    rf"image_(?P<flow>[MS])?a(?P<spin>{_SPIN})_(?P<frame>\d+)_(?P<inclination_deg>{_NUMBER})"
    rf"_(?P<position_angle_deg>-?{_NUMBER})_(?P<frequency_ghz>{_NUMBER})_{_NUMBER}_{_NUMBER}"
    rf"(?:_(?P<rhigh>{_NUMBER})(?:_\d{{2,}}_\d{{2,}})?|_.*)"
)
# Fields that carry their own name.
_TOKENS = [
    re.compile(pattern)
    for pattern in [
        rf"{_ALONE}(?P<flow>MAD|SANE|M|S)?a=?(?P<spin>{_SPIN})",
        rf"{_WORD}(?i:spin)[=_]?(?P<spin>{_SPIN})",
        rf"{_WORD}(?P<flow>(?i:MAD|SANE))(?![A-Za-z])",
        rf"(?<=_)(?P<frequency_ghz>{_NUMBER})(?=_Rhigh\d+_inc)",
        rf"{_WORD}(?i:r_?high|rh)[=_]?(?P<rhigh>{_NUMBER})",
        rf"(?<=_)R(?P<rhigh>{_NUMBER})(?=_inc)",
        rf"{_WORD}(?i:inclination|incl?)[=_]?(?P<inclination_deg>{_NUMBER})",
        rf"{_ALONE}i(?:=|_(?=\d+_PA))?(?P<inclination_deg>(?!0\d)\d{{1,3}}(?:\.\d+)?)(?!\d)",
        rf"{_WORD}PA[=_]?(?P<position_angle_deg>-?{_NUMBER})",
        rf"{_WORD}(?i:frequency|freq|nu)[=_]?(?P<frequency_ghz>{_NUMBER})(?i:_?GHz)?",
        rf"(?<![\d.])(?:f[=_]?)?(?P<frequency_ghz>{_NUMBER})(?i:GHz)",
        rf"{_WORD}(?i:blur)[=_]?(?P<blur_uas>{_NUMBER})",
        rf"{_WORD}(?i:frame|fr|dump)[=_]?(?P<frame>\d+)",
        r"(?<=_)[st](?P<frame>\d+)(?=_|$)",
    ]
]
_FOLDER_FREQUENCY = re.compile(rf"f_(?P<frequency_ghz>{_NUMBER})")
_FOLDER_FILLER = re.compile(r"(?:[\s_,-]|w\d+|M87|SgrA|SGRA)*")
_TRAILING_NUMBER = re.compile(r"(?:^|[_\- ]|[a-z]{2})(\d+)[_\- ]*$")


def stem(path: Path) -> str:
    return re.sub(r"(\.[A-Za-z][A-Za-z\d]{0,4})(\.gz)?$", "", path.name, flags=re.IGNORECASE)


def from_file_name(path: Path) -> tuple[Facts, int | None]:
    """The labels in a file's name, and any bare number at its end, which may count frames."""
    name = stem(path)
    if match := _ILLINOIS.fullmatch(name):
        return _facts(match.groupdict()), None
    facts, rest = _tokens(name)
    number = _TRAILING_NUMBER.search(rest)
    return facts, int(number[1]) if number else None


@lru_cache(maxsize=256)
def from_folders(folder: Path) -> dict[str, Facts]:
    """The labels in the nearest folders' names. A name counts only if it holds nothing else."""
    found = {}
    for name in folder.parts[: -_FOLDERS_READ - 1 : -1]:
        match = _FOLDER_FREQUENCY.fullmatch(name)
        try:
            facts, rest = (_facts(match.groupdict()), "") if match else _tokens(name)
        except KerrganError:
            continue  # an impossible value: this folder's name is about something else
        if facts and _FOLDER_FILLER.fullmatch(rest):
            found[f"the folder name {name}"] = facts
    return found


class Pattern:
    """A user's pattern for the end of a path, such as `a{spin}/img_{frame}_*.h5`."""

    def __init__(self, text: str) -> None:
        self.text, expression, seen = text, "", set()
        for i, part in enumerate(re.split(r"\{([^{}]*)\}", text)):
            if i % 2 == 0:
                expression += re.escape(part).replace(r"\*", "[^/]*")
            elif (name := fact_name(part)) is None:
                raise KerrganError(f"the pattern {text!r} has an unknown label {{{part}}}")
            elif name in seen:
                expression += f"(?P={name})"
            else:
                seen.add(name)
                value = "[^/]+?" if name in ("flow", "origin") else rf"[+-]?(?:{_NUMBER}|\.\d+)"
                expression += f"(?P<{name}>{value})"
        self._expression = re.compile(rf"(?:^|/){expression}(?:\.\w+){{0,2}}$")

    def labels(self, path: Path) -> Facts:
        match = self._expression.search(path.as_posix())
        if match is None:
            raise KerrganError(f"its name does not match the pattern {self.text!r}")
        return _facts(match.groupdict())


def _tokens(name: str) -> tuple[Facts, str]:
    """The labelled fields of a name, and what is left of it without them."""
    fields: dict[str, str | None] = {}
    rest = name
    for token in _TOKENS:
        if match := token.search(name):
            fields = {key: value for key, value in match.groupdict().items() if value} | fields
            rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    return _facts(fields), rest


def _facts(fields: dict[str, str | None]) -> Facts:
    raw: Facts = {name: re.sub(r"(?<=\d)p(?=\d)", ".", v) for name, v in fields.items() if v}
    if "flow" in raw:
        raw["flow"] = {"M": "MAD", "S": "SANE"}.get(raw["flow"], raw["flow"])
    if float(raw.get("frequency_ghz", 0)) > 1e6:
        raw["frequency_ghz"] = float(raw["frequency_ghz"]) / 1e9
    return parse_facts(raw)
