"""A run's training frames together with generated ones, for training a network of your own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import kerrgan
from kerrgan.errors import KerrganError
from kerrgan.library.library import Library
from kerrgan.library.splits import SPLITS
from kerrgan.models import store
from kerrgan.sky.product import Batch, Product
from kerrgan.sky.resample import rotate
from kerrgan.sky.writing import check_output, write_images
from kerrgan.synthesis import Stream, View, generated, shared_facts
from kerrgan.train.job import library_of

if TYPE_CHECKING:
    import tensorflow as tf

_CHUNK = 32
_MAX_RATIO = 10_000


@dataclass(frozen=True)
class Augmentation:
    run: str | Path
    ratio: float = 4.0  # generated images for each training frame
    seed: int = 0
    position_angle_deg: float | None = None  # of the training split; None turns each at random
    library: Library | None = None  # the run's library, if it has moved
    stirred: bool = True  # see `ImageGenerator.generate`

    def __post_init__(self) -> None:
        if not 0 <= self.ratio <= _MAX_RATIO:
            raise KerrganError(f"the ratio must be from 0 to {_MAX_RATIO}, not {self.ratio}")

    def frames(self) -> Library:
        """The model's library, less any spin that was held out."""
        card = store.describe(self.run, "image generator")["card"]
        frames = library_of(self.run, self.library).with_rhigh(card["rhigh"])
        return frames[np.isin(frames.spins, card["spins"])]

    def stream(self, split: str) -> Stream:
        """The training split mixes real and generated frames evenly. The others are untouched."""
        frames = self.frames().split(split)
        facts = shared_facts(frames.provenance, View())
        if split != "train":
            return Product(len(frames), frames.provenance.size, facts), _real(frames, View(), 0)

        model, rng = kerrgan.load(self.run), np.random.default_rng([self.seed, 1])
        count = round(self.ratio * len(frames))
        spins = rng.uniform(min(model.card.spins), max(model.card.spins), count)
        view, name = View(0, self.position_angle_deg), Path(self.run).resolve().name
        product, made = generated(model, name, spins, self.seed, view, self.stirred)
        real = _real(frames[rng.permutation(len(frames))], view, self.seed + 1)
        fake = (_marked(batch, product.facts["origin"], generated=True) for batch in made)
        facts |= {"model": name, "seed": self.seed}
        batches = _interleave(real, len(frames), fake, count)
        return Product(len(frames) + count, product.size, facts), batches

    def write(self, out: Path, suffix: str = ".h5", overwrite: bool = False) -> dict[Path, int]:
        """Write a stack for each split, and return how many images each holds."""
        paths = {split: out / f"{split}{suffix}" for split in SPLITS}
        for path in paths.values():
            check_output(path, overwrite)
        counts = {}
        for split, path in paths.items():
            product, batches = self.stream(split)
            write_images(path, product, batches, overwrite)
            counts[path] = product.count
        return counts

    def dataset(self, split: str = "train") -> tf.data.Dataset:
        """The images that `write` would store, as an unbatched stream of dictionaries."""
        product, batches = self.stream(split)
        import tensorflow as tf

        def columns(batch: Batch) -> dict[str, Any]:
            labels = {
                n: v.astype("f4") if v.dtype.kind == "f" else v for n, v in batch.labels.items()
            }
            return {"image": batch.images, **labels}

        example = {name: tf.constant(values) for name, values in columns(next(batches)).items()}
        specs = {n: tf.TensorSpec((None, *v.shape[1:]), v.dtype) for n, v in example.items()}
        dataset = tf.data.Dataset.from_generator(
            lambda: map(columns, self.stream(split)[1]), output_signature=specs
        )
        return dataset.unbatch().apply(tf.data.experimental.assert_cardinality(product.count))


def _real(frames: Library, view: View, seed: int) -> Iterator[Batch]:
    angles = view.angles(len(frames), seed)
    for start in range(0, len(frames), _CHUNK):
        chunk, turns = frames[start : start + _CHUNK], angles[start : start + _CHUNK]
        images = [rotate(i, angle, (0, 1)) for i, angle in zip(chunk.images(), turns, strict=True)]
        labels = {name: chunk.labels[name] for name in ("spin", "rhigh", "frame")}
        batch = Batch(np.array(images), labels | {"position_angle_deg": turns})
        yield _marked(batch, frames.provenance.origin, generated=False)


def _marked(batch: Batch, origin: str, generated: bool) -> Batch:
    labels = {name: values for name, values in batch.labels.items() if name != "extrapolated"}
    marks = {"origin": origin, "generated": generated}
    return Batch(
        batch.images, labels | {n: np.full(len(batch.images), v) for n, v in marks.items()}
    )


def _interleave(
    first: Iterator[Batch], first_count: int, second: Iterator[Batch], second_count: int
) -> Iterator[Batch]:
    """Draw from whichever stream is further behind."""
    streams, totals, done = (first, second), (first_count, second_count), [0, 0]
    while sum(done) < sum(totals):
        shares = [d / total if total else math.inf for d, total in zip(done, totals, strict=True)]
        which = shares.index(min(shares))
        batch = next(streams[which])
        done[which] += len(batch.images)
        yield batch
