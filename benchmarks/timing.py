"""What the benchmarks share. Run them on a quiet machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of `work`, after one call to warm it up."""
    work()
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*arguments: object) -> str:
    """The wall time and peak memory of a whole `kerrgan` command."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "kerrgan", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed: {command}")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
