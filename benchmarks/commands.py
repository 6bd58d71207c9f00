"""The other commands, as whole processes: commands.py [RUN OF A SPIN ESTIMATOR FOR R_high 5]."""

import sys
import tempfile
from pathlib import Path

from timing import heading, process, row

MODEL = "standin-rhigh5"


def main(scratch: Path, estimator: str | None = None) -> None:
    commands = [
        "train --help",
        "simulate {}/one.h5 --spin 0.3 --rhigh 5 --frames 1",
        "simulate {}/all.h5",
        f"export {MODEL} {{}}/served",
        f"augment {MODEL} --out {{}}/augmented",
        f"evaluate {MODEL} --out {{}}/report",
        "juttner --theta 0.4 -n 1000000 --out {}/x.npy",
    ]
    if estimator:
        commands += [
            f"estimate {estimator} {{}}/one.h5",
            f"estimate {estimator} {{}}/augmented/test.h5",
        ]
    heading("command", "time, peak memory")
    for command in commands:
        words = (word.replace("{}", str(scratch)) for word in command.split())
        row(f"`kerrgan {command.replace('{}/', '')}`", process(*words))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *sys.argv[1:])
