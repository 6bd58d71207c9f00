"""Retrain and rescore the zoo, and rewrite its cards. It resumes, keeping its work in runs/zoo.

build.py [STAGE [KEY...]] does one of train, score, regress and pages, for the runs with these keys.
"""

import logging
import shutil
import sys
from dataclasses import replace

import pages
import trials

import kerrgan
from kerrgan.library import catalogue
from kerrgan.library.library import Library
from kerrgan.models import store
from kerrgan.runtime import start_keras
from kerrgan.storage import write_record
from kerrgan.train.job import train_generator
from kerrgan.train.presets import PRESETS, REGRESSOR, SETTINGS

FRESH_FRAMES = 200


def build(stage: str, library: Library, key: str) -> None:
    from kerrgan.evaluate.assessment import FORMAT, Assessment
    from kerrgan.evaluate.ground import Ground
    from kerrgan.evaluate.report import write_report

    rhigh, *held_out = map(float, key.split("-"))
    name, run = trials.name_of(key), trials.run_of(key)
    if stage == "train":
        trained = train_generator(library, rhigh, PRESETS["fast"], run, *held_out)
        if not held_out:
            shutil.copytree(trained.model, store.ZOO / name, dirs_exist_ok=True)
        return
    model = kerrgan.load(run)
    ground = Ground.of(model, library).refreshed(FRESH_FRAMES, like=library)
    if stage == "regress":
        for setting, arms in trials.arms_of(key).items():
            recipe = replace(REGRESSOR, setting=SETTINGS[setting])
            seeds = trials.seeds_of(key, setting)
            scores = ground.regress(model, recipe, seeds, run / "fits", arms)
            write_record(run / f"regression-{setting}.json", FORMAT, scores)
    elif not (run / "metrics.json").exists():
        write_report(
            Assessment.of(name, model, ground, "physical" if held_out else "inception"), run
        )


def main(only: str = "", *keys: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kerrgan").setLevel(logging.INFO)
    start_keras()
    library = catalogue.open_named("standin")
    print(f"Data: {library.provenance.origin}")
    shipped = [f"{rhigh:g}" for rhigh in library.rhighs]
    for stage in "train", "score", "regress":
        if only in ("", stage):
            for key in keys or [*shipped, *trials.HELD_OUT.values()]:
                build(stage, library, key)
    if only in ("", "pages"):
        pages.write(shipped)


if __name__ == "__main__":
    main(*sys.argv[1:])
