"""From a library to a spin estimator that also learned from generated images.

python examples/augmented_estimator.py [LIBRARY] [--rhigh 5] [--share 0.1]
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

import kerrgan
from kerrgan.library.catalogue import open_library
from kerrgan.train.job import train_estimator, train_generator
from kerrgan.train.presets import ESTIMATOR, PRESETS


def main(data: str | Path | None, rhigh: float, share: float, out: Path) -> None:
    library = open_library(data)
    print(f"Data: {library.provenance.origin}")
    gan, regressor = (
        replace(each, kimg=share * each.kimg) for each in (PRESETS["fast"], ESTIMATOR)
    )
    generator = train_generator(library, rhigh, gan, out / "generator")
    run = train_estimator(library, rhigh, regressor, out / "estimator", [generator.folder])

    test = library.with_rhigh(rhigh).split("test")
    found = kerrgan.load(run.folder).estimate(test.images())
    inside = (found["spin_low"] <= test.spins) & (test.spins <= found["spin_high"])
    rmse = np.sqrt(np.nanmean((found["spin"] - test.spins) ** 2))
    print(
        f"On {len(test)} test frames: RMSE {rmse:.3f}, and {inside.mean():.0%} within the interval"
    )


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kerrgan").setLevel(logging.INFO)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", help="a folder or a manifest; by default the stand-in")
    parser.add_argument("--rhigh", type=float, default=5.0)
    parser.add_argument("--share", type=float, default=1.0, help="of the usual training time")
    parser.add_argument("--out", type=Path, default=Path("runs/example"))
    main(**vars(parser.parse_args()))
