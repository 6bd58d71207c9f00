import numpy as np
import toys

BARE = """
import sys, tensorflow_datasets as tfds
splits = tfds.load("eht_grmhd")
example = next(iter(splits["train"]))
assert "kerrgan" not in sys.modules
print(sorted(map(str, splits)), example["image"].shape, example["origin"].numpy().decode())
"""


def test_the_last_prepared_library_is_what_the_bare_name_loads(command, tmp_path, monkeypatch):
    monkeypatch.setenv("KERRGAN_HOME", str(tmp_path / "home"))
    for name in "first", "second":
        command("prepare", toys.write_stacks(tmp_path / name, count=12), "--resolution", 32)
    assert command("inspect").out.startswith("Data: images from second")
    assert (
        toys.python(BARE).strip()
        == "['test', 'train', 'validation'] (32, 32, 2) images from second"
    )

    import tensorflow_datasets as tfds

    import kerrgan.datasets  # noqa: F401 (registers the builder)
    from kerrgan.library import catalogue

    for count, trained in (12, 6), (20, 14):  # TFDS alone would not notice the change
        toys.write_stacks(tmp_path / "first", count=count)
        examples = list(tfds.as_numpy(tfds.load("eht_grmhd/first", split="train")))
        examples.sort(key=lambda example: (example["spin"], example["frame"]))
        frames = catalogue.open_named("first").split("train")
        assert len(frames) == 3 * trained
        np.testing.assert_array_equal([example["image"] for example in examples], frames.images())
