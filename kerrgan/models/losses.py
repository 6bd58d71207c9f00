"""The terms of the paper's equations 7 to 9, as means over a batch."""

from collections.abc import Callable

from keras import ops

from kerrgan.models.backend import Tensor


def generator_loss(fake_scores: Tensor) -> Tensor:
    return -ops.mean(fake_scores)


def critic_loss(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """Minus the critic's estimate of the Wasserstein distance."""
    return ops.mean(fake_scores) - ops.mean(real_scores)


def gradient_penalty(
    critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, mix: Tensor
) -> Tensor:
    """E[(|∇D| - 1)²] at points a share `mix` of the way from real to generated images."""
    between = real + ops.reshape(mix, (-1, 1, 1, 1)) * (fake - real)
    squared = ops.sum(ops.square(ops.grad(critic)(between)), axis=(1, 2, 3))
    return ops.mean(ops.square(ops.sqrt(squared + 1e-12) - 1))  # the root has no slope at zero


def drift_penalty(real_scores: Tensor) -> Tensor:
    """Pins the scores' offset, which the Wasserstein loss leaves free."""
    return ops.mean(ops.square(real_scores))


def spin_loss(spin: Tensor, predicted: Tensor) -> Tensor:
    return ops.mean(ops.square(spin - predicted))


def cross_entropy(logits: Tensor, real: bool) -> Tensor:
    """The second paper's loss, for samples that ought to be called real, or generated."""
    return ops.mean(ops.softplus(-logits if real else logits))
