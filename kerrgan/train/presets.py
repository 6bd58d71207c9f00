"""Presets. They are data: no code asks which one it was given."""

from dataclasses import dataclass, replace

from kerrgan.models.recipe import Recipe, RegressorRecipe, Setting

_FAST = Recipe(
    design="field",
    widths=(64, 64, 48, 32),
    kimg=48,
    batch=8,
    critic_steps=1,
    learning_rate=0.004,
    final_rate_share=0.1,
    adam_beta2=0.99,
    penalty_stride=4,
    spin_weight=0.1,
    regress_generated=False,
    average_share=0.05,
    orientations_deg=(0,),
    extractor="physical",
)

PRESETS = {
    "fast": _FAST,
    "large": replace(_FAST, widths=(256, 192, 128, 64), kimg=1600, batch=32, learning_rate=0.003),
    "paper": Recipe(
        design="progressive",
        widths=(512, 256, 128, 64, 32, 16),
        kimg=9680,  # 11 phases of 11,000 steps, each five batches of 16
        batch=16,
        critic_steps=5,
        learning_rate=0.001,
        final_rate_share=1.0,
        adam_beta2=0.999,
        penalty_stride=1,
        spin_weight=1.0,
        regress_generated=True,
        average_share=0.0,
        orientations_deg=(0, 90, 180, 270),
        extractor="inception",
    ),
}

SETTINGS = {
    "idealised": Setting(quarter_turns=True, shift_uas=0, jitter=0, blur_uas=0),  # the paper's
    "jittered": Setting(quarter_turns=False, shift_uas=10, jitter=0.1, blur_uas=0),
    "observed": Setting(quarter_turns=False, shift_uas=10, jitter=0.1, blur_uas=20),
}
REGRESSOR = RegressorRecipe(
    SETTINGS["jittered"], kimg=24, batch=16, learning_rate=0.004, real_share=0.25
)
# An estimator meets images from other pixel grids. Unless their sharpness varies in training, it
# reads the spin from that; the range is wider than the one in which it will agree to answer.
ESTIMATOR = replace(REGRESSOR, kimg=48, softening_pixels=6.0)


@dataclass(frozen=True)
class JuttnerRecipe:
    method: str  # a key of `kerrgan.train.juttner.TASKS`
    steps: int
    batch: int
    learning_rate: float
    theta: float | None  # None for a generator that serves every temperature
    seed: int = 0


JUTTNER_PRESETS = {
    "conditional": JuttnerRecipe(
        "transport", steps=60_000, batch=1024, learning_rate=0.004, theta=None
    ),
    "paper": JuttnerRecipe("adversarial", steps=4000, batch=512, learning_rate=0.002, theta=0.4),
}
