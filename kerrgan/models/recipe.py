"""The settings of the image networks and their training."""

import math
from dataclasses import dataclass, replace

from kerrgan.errors import KerrganError

CALIBRATED = {"field": ("calibrated field", "deep field")}  # what a finished run's model may be
_PREDECESSORS = {"field": "polar"}


@dataclass(frozen=True)
class Recipe:
    design: str  # a key of `kerrgan.models.design.DESIGNS`
    widths: tuple[int, ...]  # channels at each scale, coarsest first
    kimg: float  # thousands of real frames shown to the critic
    batch: int
    critic_steps: int
    learning_rate: float
    final_rate_share: float  # the rate falls along a cosine to this share of itself
    adam_beta2: float
    penalty_stride: int  # the gradient penalty is taken on one frame in this many
    spin_weight: float  # of the regressor's error in the generator's loss
    regress_generated: bool  # whether the regressor also learns from generated frames
    average_share: float  # the moving average's half-life, as a share of the steps so far
    orientations_deg: tuple[int, ...]  # the quarter turns in which frames are shown
    extractor: str  # a key of `kerrgan.evaluate.selection.SELECTORS`, which picks the snapshot
    penalty_weight: float = 10.0
    drift_weight: float = 0.001
    xla: bool = False
    bfloat16: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        _check_kimg(self.kimg)

    def continuing(self, design: str | None) -> Recipe:
        """For a stored run or model: it keeps its `design`, if ours is that one's successor."""
        predecessor = _PREDECESSORS.get(self.design, self.design)
        return replace(self, design=predecessor) if design == predecessor else self

    @property
    def images_per_step(self) -> int:
        return self.batch * self.critic_steps

    @property
    def steps(self) -> int:
        return math.ceil(round(self.kimg * 1000) / self.images_per_step)


@dataclass(frozen=True)
class Setting:
    """How much a spin regressor may assume about the images that it is shown."""

    quarter_turns: bool  # or else any position angle
    shift_uas: float  # the most that the centre moves along each axis
    jitter: float  # the most that scale and flux each differ, as a share
    blur_uas: float

    @property
    def stirs(self) -> bool:
        """Whether generated frames should be stirred. Under a beam, that gains nothing."""
        return not self.blur_uas


@dataclass(frozen=True)
class RegressorRecipe:
    setting: Setting
    kimg: float
    batch: int
    learning_rate: float
    real_share: float  # of each batch, where there are generated images too
    softening_pixels: float = 0.0  # training images get an extra blur of up to this FWHM
    seed: int = 0

    def __post_init__(self) -> None:
        _check_kimg(self.kimg)

    @property
    def steps(self) -> int:
        return math.ceil(round(self.kimg * 1000) / self.batch)


def _check_kimg(kimg: float) -> None:
    if not 0.001 <= kimg <= 1e6:
        raise KerrganError(f"kimg must be from 0.001 to a million, not {kimg}")
