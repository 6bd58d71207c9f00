import json
import re
import runpy
from pathlib import Path

from kerrgan.library import catalogue
from kerrgan.library.files import Files

EXAMPLE = Path(__file__).parents[1] / "examples/augmented_estimator.py"


def test_the_example_goes_from_a_library_to_an_augmented_estimator(stacks, tmp_path, capsys):
    library = catalogue.open_library(Files(stacks, size=32))
    runpy.run_path(str(EXAMPLE))["main"](library.folder, 5.0, 0.03, tmp_path)
    assert (
        float(re.search(r"test frames: RMSE ([\d.]+)", capsys.readouterr().out)[1]) < 0.5
    )  # chance is 0.73
    assert (
        len(json.loads((tmp_path / "estimator/run.json").read_text())["settings"]["generators"])
        == 1
    )
