"""Retrain and rescore the zoo, and rewrite its cards. It resumes, keeping its work in runs/zoo.

build.py [STAGE [R_high...]] does one of train, score, regress and pages, for some of the models.
"""

import logging
import shutil
import sys
from dataclasses import replace

import pages

import kerrgan
from kerrgan.library import catalogue
from kerrgan.library.library import Library
from kerrgan.models import store
from kerrgan.runtime import start_keras
from kerrgan.storage import write_record
from kerrgan.train.job import train_generator
from kerrgan.train.presets import PRESETS, REGRESSOR, SETTINGS

FRESH_FRAMES, SEEDS = 200, 3
REGRESSION = replace(REGRESSOR, setting=SETTINGS["idealised"])


def build(stage: str, library: Library, rhigh: float) -> None:
    from kerrgan.evaluate.assessment import FORMAT, Assessment
    from kerrgan.evaluate.ground import Ground
    from kerrgan.evaluate.report import write_report

    name, run = pages.name_of(rhigh), pages.run_of(rhigh)
    if stage == "train":
        trained = train_generator(library, rhigh, PRESETS["fast"], run)
        shutil.copytree(trained.model, store.ZOO / name, dirs_exist_ok=True)
        return
    model = kerrgan.load(run)
    ground = Ground.of(model, library).refreshed(FRESH_FRAMES, like=library)
    if stage == "regress":
        scores = ground.regress(model, REGRESSION, SEEDS, run / "fits")
        write_record(run / "regression.json", FORMAT, scores)
    elif not (run / "metrics.json").exists():
        write_report(Assessment.of(name, model, ground, "inception"), run)


def main(only: str = "", *rhighs: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kerrgan").setLevel(logging.INFO)
    start_keras()
    library = catalogue.open_named("standin")
    print(f"Data: {library.provenance.origin}")
    for stage in "train", "score", "regress":
        if only in ("", stage):
            for rhigh in map(float, rhighs or library.rhighs):
                build(stage, library, rhigh)
    if only in ("", "pages"):
        pages.write(library.rhighs)


if __name__ == "__main__":
    main(*sys.argv[1:])
