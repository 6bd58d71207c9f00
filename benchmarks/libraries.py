"""Reading and preparing the paper's 7,070 files of 160², and ten times as many.

The larger case needs 17 GB of scratch space. libraries.py [FRAMES...] chooses the movies' lengths.
"""

import os
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from timing import heading, process, row


def write_files(folder: Path, frames: int) -> int:
    folder.mkdir()
    noise = np.random.default_rng(0).random(10**6, np.float32)
    grid = list(
        product([-0.94, -0.5, 0, 0.5, 0.94], [1, 5, 10, 20, 40, 80, 160], [230, 345], range(frames))
    )
    for i, (spin, rhigh, ghz, frame) in enumerate(grid):
        name = f"M87_SANE_a={spin:.2f}_inc=163_Rhigh={rhigh:03}_freq={ghz}_fr{frame:03}_blur000.npy"
        np.save(folder / name, noise[i : i + 160**2].reshape(160, 160))
    return len(grid)


if __name__ == "__main__":
    heading("files", "`kerrgan inspect`", "`kerrgan prepare`, with TFDS", "again, unchanged")
    for frames in map(int, sys.argv[1:] or [101, 1010]):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(KERRGAN_HOME=f"{scratch}/home", TFDS_DATA_DIR=f"{scratch}/tfds")
            count = write_files(folder := Path(scratch, "files"), frames)
            commands = "inspect", "prepare", "prepare"
            row(f"{count:,}", *(process(command, folder, "--fov-uas", 160) for command in commands))
