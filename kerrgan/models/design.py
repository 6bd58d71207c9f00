"""Which networks and which encoding go together."""

from dataclasses import dataclass

import keras

from kerrgan.models.backend import Tensor
from kerrgan.models.calibration import CalibratedGenerator, CurvedEncoding
from kerrgan.models.encoding import Encoding
from kerrgan.models.faint import DeepEncoding, DeepGenerator
from kerrgan.models.field import FieldGenerator
from kerrgan.models.field_encoding import FieldEncoding
from kerrgan.models.pixel_encoding import PixelEncoding
from kerrgan.models.polar import PolarCritic, PolarGenerator, PolarRegressor
from kerrgan.models.polar_encoding import PolarEncoding
from kerrgan.models.progressive import (
    ProgressiveCritic,
    ProgressiveGenerator,
    ProgressiveRegressor,
)
from kerrgan.models.spin_weights import MAX_KNOTS


@dataclass(frozen=True)
class Design:
    """A family of networks, sized for a library. Widths run from the coarsest scale."""

    widths: tuple[int, ...]
    size: int
    channels: int
    spin_count: int

    def encoding(self) -> Encoding:
        raise NotImplementedError

    def generator(self) -> keras.Layer:
        raise NotImplementedError

    def critic(self) -> keras.Layer:
        raise NotImplementedError

    def regressor(self) -> keras.Layer:
        raise NotImplementedError


class ProgressiveDesign(Design):
    def encoding(self) -> Encoding:
        return PixelEncoding(self.size, self.channels)

    def generator(self) -> keras.Layer:
        return ProgressiveGenerator(self.widths, self.channels)

    def critic(self) -> keras.Layer:
        return ProgressiveCritic(self.widths)

    def regressor(self) -> keras.Layer:
        return ProgressiveRegressor()


class PolarDesign(Design):
    """What release 0.1 trained. No preset uses it, but its models load and its runs resume."""

    @property
    def grid(self) -> tuple[int, int]:
        return self.size // 2, self.size

    @property
    def knots(self) -> int:
        return min(self.spin_count, MAX_KNOTS)

    def encoding(self) -> Encoding:
        return PolarEncoding(self.size, self.channels, self.knots, *self.grid)

    def generator(self) -> keras.Layer:
        return PolarGenerator(self.widths, (*self.grid, self.channels))

    def critic(self) -> keras.Layer:
        return PolarCritic(self.widths)

    def regressor(self) -> keras.Layer:
        return PolarRegressor()


class FieldDesign(PolarDesign):
    """The default. Its generator is half as wide as the critic's coarsest and finest scales."""

    @property
    def grid(self) -> tuple[int, int]:
        return self.size // 2, self.size // 2

    def encoding(self) -> Encoding:
        return FieldEncoding(self.size, self.channels, self.knots, *self.grid)

    def generator(self) -> keras.Layer:
        widths = self.widths[0] // 2, self.widths[-1] // 2
        return FieldGenerator(widths, (*self.grid, self.channels))


class CalibratedDesign(FieldDesign):
    """What a run of the default design ends with. It is fitted, not trained."""

    def encoding(self) -> Encoding:
        return CurvedEncoding(self.size, self.channels, self.knots, *self.grid)

    def generator(self) -> keras.Layer:
        return CalibratedGenerator(super().generator(), self.knots)


class DeepDesign(CalibratedDesign):
    """The same, for a library whose faintest parts are neither noise nor rounding."""

    def encoding(self) -> Encoding:
        return DeepEncoding(self.size, self.channels, self.knots, *self.grid)

    def generator(self) -> keras.Layer:
        return DeepGenerator(FieldDesign.generator(self), self.knots)


DESIGNS: dict[str, type[Design]] = {
    "calibrated field": CalibratedDesign,
    "deep field": DeepDesign,
    "field": FieldDesign,
    "polar": PolarDesign,
    "progressive": ProgressiveDesign,
}


def build_levels(generator: keras.Layer) -> list[Tensor]:
    """Create the weights of every level of growth, and return blank images from each."""
    z = keras.ops.zeros((2, generator.latent_size))  # not one: see `never_alone`
    return [generator(z, z[:, 0], level=level) for level in range(generator.levels)]
