"""Retrain and rescore the zoo, and rewrite its cards. It resumes, keeping its work in runs/zoo.

build.py [R_high...] does only some of the models' work; the pages wait until all have scores.
"""

import logging
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pages

import kerrgan
from kerrgan.library import catalogue
from kerrgan.models import store
from kerrgan.runtime import start_keras
from kerrgan.train.job import train_generator
from kerrgan.train.presets import PRESETS, REGRESSOR, SETTINGS

RUNS = Path("runs/zoo")
FRESH_FRAMES, SEEDS = 200, 3


def score(name: str, folder: Path, library) -> None:
    from kerrgan.evaluate.assessment import Assessment, Ground
    from kerrgan.evaluate.report import write_report

    model = kerrgan.load(folder)
    ground = Ground.of(model, library).refreshed(FRESH_FRAMES, like=library)
    assessment = Assessment.of(name, model, ground, "inception")
    assessment.regress(
        "idealised", replace(REGRESSOR, setting=SETTINGS["idealised"]), SEEDS, folder / "fits"
    )
    write_report(assessment, folder)


def main(*chosen: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kerrgan").setLevel(logging.INFO)
    start_keras()
    library = catalogue.open_named("standin")
    print(f"Data: {library.provenance.origin}")
    folders = {f"standin-rhigh{rhigh:g}": RUNS / f"rhigh{rhigh:g}" for rhigh in library.rhighs}
    for rhigh, (name, folder) in zip(library.rhighs, folders.items(), strict=True):
        if not chosen or rhigh in map(float, chosen):
            run = train_generator(library, rhigh, PRESETS["fast"], folder)
            shutil.copytree(run.model, store.ZOO / name, dirs_exist_ok=True)
            if not (folder / "metrics.json").exists():
                score(name, folder, library)
    if all((folder / "metrics.json").exists() for folder in folders.values()):
        pages.write(folders)


if __name__ == "__main__":
    main(*sys.argv[1:])
