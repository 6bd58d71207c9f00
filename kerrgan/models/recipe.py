"""The settings of a CPGAN and its training."""

import math
from dataclasses import dataclass

from kerrgan.errors import KerrganError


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
    penalty_batch: int  # how many of a batch's frames the gradient penalty is taken on
    spin_weight: float  # of the regressor's error in the generator's loss
    regress_generated: bool  # whether the regressor also learns from generated frames
    average_share: float  # the moving average's half-life, as a share of the steps so far
    orientations_deg: tuple[int, ...]  # the quarter turns in which frames are shown
    penalty_weight: float = 10.0
    drift_weight: float = 0.001
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.kimg <= 1e6:
            raise KerrganError(f"kimg must be above 0 and at most a million, not {self.kimg}")

    @property
    def images_per_step(self) -> int:
        return self.batch * self.critic_steps

    @property
    def steps(self) -> int:
        return math.ceil(round(self.kimg * 1000) / self.images_per_step)
