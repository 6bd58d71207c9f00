"""Generating 1, 100 and 10,000 images through each interface: generation.py [MODEL]."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import heading, process, row, seconds

import kerrgan

COUNTS = 1, 100, 10_000
REQUEST = 25  # a client's images in one request


def main(name: str, scratch: Path) -> None:
    heading("interface", *(f"{n:,}" for n in COUNTS))
    for kind, suffix in [("HDF5", ".h5"), ("FITS", "")]:
        outs = [scratch / f"{n}{suffix}" for n in COUNTS]
        cells = (
            process("generate", name, "-n", n, "--out", out)
            for n, out in zip(COUNTS, outs, strict=True)
        )
        row(f"`kerrgan generate`, {kind}, whole process", *cells)

    model = kerrgan.load(name)
    import tensorflow as tf

    from kerrgan.export.savedmodel import export

    loaded = tf.saved_model.load(str(export(model, scratch / "served")))
    signature = loaded.signatures["serving_default"]
    z = np.random.default_rng(0).standard_normal((REQUEST, model.latent_size), np.float32)

    def serve(spins: int, n: int) -> None:
        part = z[: min(n, REQUEST)]
        for _ in range(n // len(part)):
            signature(z=part, spin=np.tanh(part[:spins, 0]))["image"].numpy()

    for label, work in [
        ("Python, one spin", partial(model.generate, 0.3)),
        ("Python, a spin each", lambda n: model.generate(np.linspace(-1, 1, n))),
        ("SavedModel, one spin", partial(serve, 1)),
        ("SavedModel, a spin each", partial(serve, REQUEST)),
    ]:
        times = [seconds(partial(work, n)) for n in COUNTS]
        row(
            label,
            *(f"{1e3 * t:,.1f} ms, {n / t:,.0f}/s" for n, t in zip(COUNTS, times, strict=True)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else "standin-rhigh5", Path(folder))
