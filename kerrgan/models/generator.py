"""The trained generator as users meet it: (z, spin) in, Jy/pixel out."""

import numbers
import secrets
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray

from kerrgan.errors import KerrganError
from kerrgan.library.library import SPIN_ROUNDING, Provenance
from kerrgan.models import noise
from kerrgan.models.backend import Tensor, compiled, never_alone
from kerrgan.models.design import DESIGNS, Design, build_levels
from kerrgan.models.encoding import Encoding

BATCH, THREADS = 24, 3  # images drawn together, and batches drawn at once


@dataclass(frozen=True)
class Card:
    """What a generator is, and what it learned from."""

    design: str
    widths: tuple[int, ...]
    data: Provenance
    rhigh: float
    spins: tuple[float, ...]  # that it was trained on
    orientations_deg: tuple[int, ...]  # in which it draws, east of north from the library's own

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Card:
        plain: dict[str, Any] = {
            n: tuple(v) if isinstance(v, list) else v for n, v in record.items()
        }
        plain["data"] = Provenance.from_record(record["data"])
        return cls(**plain)

    def networks(self) -> Design:
        channels = len(self.data.frequencies_ghz)
        return DESIGNS[self.design](self.widths, self.data.size, channels, len(self.spins))

    def is_extrapolated(self, spin: NDArray) -> NDArray:
        return (spin < min(self.spins) - SPIN_ROUNDING) | (spin > max(self.spins) + SPIN_ROUNDING)


class ImageGenerator(keras.Model):
    """Maps `[z, spin]`, or `[z, spin, position_angle_deg]`, to images in Jy/pixel.

    Images are (rows, columns, frequencies), with row 0 south and column 0 east. A spin or an angle
    of length one serves the whole batch.
    """

    kind = "image generator"

    def __init__(self, card: Card, network: keras.Layer, encoding: Encoding, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.card, self.network, self.encoding = card, network, encoding
        self.latent_size: int = network.latent_size
        self.built = True
        self._draw, self._draw_stirred = compiled(self), compiled(self, stirred=True)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> ImageGenerator:
        card = Card.from_record(record)
        if card.design not in DESIGNS:
            raise KerrganError(f"the design {card.design!r} is unknown: upgrade kerrgan to read it")
        return cls.blank(card, card.networks().encoding())

    @classmethod
    def blank(cls, card: Card, encoding: Encoding) -> ImageGenerator:
        """With a network that is ready to be given its weights."""
        network = card.networks().generator()
        build_levels(network)
        return cls(card, network, encoding)

    def record(self) -> dict[str, Any]:
        return asdict(self.card)

    def call(self, inputs: list[Tensor], stirred: bool = False) -> Tensor:
        given, spin, *angle = inputs
        z = never_alone(given)
        if keras.backend.is_int_dtype(z.dtype):  # keys, so that the noise is compiled with the rest
            z = self.latents(z, z[:, 2])
        if stirred:
            turn, share = _uniform_pair(z)
            x = self.encoding.stir(
                self.network(z, self.encoding.stir_spin(spin, share + 0.5)), turn
            )
        else:
            x = self.network(z, spin)
        return self.encoding.decode(x[: ops.shape(given)[0]], spin, *angle)

    def latents(self, seed: Tensor, index: Tensor) -> Tensor:
        """The z of image `index` of `seed`. The seed is given as its low and high 32 bits."""
        return noise.normal([seed[..., 0], seed[..., 1], index], self.latent_size)

    def generate(
        self,
        spin: ArrayLike,
        n: int | None = None,
        seed: int | None = None,
        *,
        z: ArrayLike | None = None,
        position_angle_deg: ArrayLike | None = None,
        stirred: bool = False,
    ) -> NDArray:
        """float32 (n, rows, columns, frequencies) images in Jy/pixel.

        `spin` and `position_angle_deg` (east of north) are one number or one an image. Image i of
        a `seed` is the same whatever `n` is. Give `z` to choose the latents yourself.

        `stirred` is for training sets. Each image gets the turbulence of a random spin, at a random
        place round the ring, so that a network cannot read the spin from the library's few eddies.
        """
        if z is not None:
            z = np.asarray(z, np.float32)
            if z.ndim != 2 or z.shape[1] != self.latent_size or not np.isfinite(z).all():
                raise KerrganError(f"z must be finite and (n, {self.latent_size}), not {z.shape}")
            if seed is not None or n not in (None, len(z)):
                raise KerrganError("z fixes the images; give no seed and no other n with it")
            n = len(z)
        angles = 1 if position_angle_deg is None else np.size(position_angle_deg)
        count = max(np.size(spin), angles) if n is None else n
        size, channels = self.encoding.size, self.encoding.channels
        batches = self.stream(spin, count, seed, position_angle_deg, z, stirred)
        images, start = np.empty((count, size, size, channels), np.float32), 0
        for batch in batches:
            images[start : start + len(batch)] = batch
            start += len(batch)
        return images

    def stream(
        self,
        spin: ArrayLike,
        n: int,
        seed: int | None = None,
        position_angle_deg: ArrayLike | None = None,
        z: NDArray | None = None,
        stirred: bool = False,
    ) -> Iterator[NDArray]:
        """What `generate` gives, a batch at a time."""
        seed = secrets.randbits(63) if seed is None else seed
        for name, value, limit in [("n", n, 2**31), ("seed", seed, 2**63)]:
            if not isinstance(value, numbers.Integral) or not 0 <= value < limit:
                raise KerrganError(f"{name} must be a whole number from 0, not {value!r}")
        labels = [_per_image("spin", spin, n, limit=1)]
        if position_angle_deg is not None:
            labels.append(_per_image("position angle", position_angle_deg, n, limit=1e6))

        draw = self._draw_stirred if stirred else self._draw

        def batch(start: int) -> NDArray:
            rows = slice(start, min(start + BATCH, n))
            keys = [(seed % 2**32, seed // 2**32, i) for i in range(rows.start, rows.stop)]
            latents = np.array(keys, np.uint32) if z is None else z[rows]
            return draw([latents, *(_shared(each[rows]) for each in labels)])

        return _overlapped(batch, range(0, n, BATCH))


def _uniform_pair(z: Tensor) -> list[Tensor]:
    """Two independent draws from -0.5 to 0.5, on which no one number of z has much effect."""
    first, second = ops.unstack(ops.sum(ops.reshape(z, (-1, 2, z.shape[1] // 2)), axis=2), axis=1)
    return [ops.erf(x / (2 * z.shape[1]) ** 0.5) / 2 for x in (first + second, first - second)]


def _overlapped(work: Callable[[int], NDArray], starts: range) -> Iterator[NDArray]:
    """`map`, but a few batches at once, since many of a batch's operations use only one core."""
    yield from map(work, starts[:1])  # this one compiles
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[NDArray]] = deque()
        for start in starts[1:]:
            running.append(pool.submit(work, start))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _shared(values: NDArray) -> NDArray:
    """One value if all are the same, so that what depends on it alone is worked out once."""
    return values[:1] if (values == values[0]).all() else values


def _per_image(name: str, value: ArrayLike, n: int, limit: float) -> NDArray:
    values = np.asarray(value)
    if values.dtype.kind not in "fiu" or values.shape not in [(), (1,), (n,)]:
        raise KerrganError(f"the {name} must be one number or {n} of them, not {value!r:.60}")
    if (bad := values[~(abs(values) <= limit)]).size:
        raise KerrganError(f"the {name} must be from {-limit:g} to {limit:g}, not {bad[0]}")
    return np.broadcast_to(values.astype(np.float32), (n,))
