"""Data-parallel training with `tf.distribute`: on every GPU, and on the hosts in TF_CONFIG.

Each replica takes an equal run of the batch, and noise is keyed by an example's place in the
whole batch. So any number of replicas gives the result of one, but for rounding.
"""

import json
import logging
import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.runtime import uses_tensorflow

GROUP = 4  # examples that must stay together, for the minibatch deviation and the penalty


def is_chief() -> bool:
    """Whether this is the one process that writes. It is known before TensorFlow is imported."""
    if not os.environ.get("TF_CONFIG"):
        return True
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        first = "chief" if "chief" in config["cluster"] else "worker"
        return (config["task"]["type"], int(config["task"]["index"])) == (first, 0)
    except (ValueError, KeyError, TypeError) as error:
        raise KerrganError(f"TF_CONFIG must be JSON with a cluster and a task: {error!r}") from None


@cache
def cluster() -> Any:
    """Join the other hosts, if there are any. It must come before any other use of TensorFlow."""
    if not os.environ.get("TF_CONFIG"):
        return None
    if not uses_tensorflow():
        raise KerrganError("TF_CONFIG is set, but several hosts need KERAS_BACKEND=tensorflow")
    import tensorflow as tf

    resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
    return tf.distribute.MultiWorkerMirroredStrategy(resolver)


class Devices:
    """One device."""

    def scope(self) -> AbstractContextManager:
        """Where the model to be trained is built."""
        return nullcontext()

    def step(self, model: Any, x: NDArray, y: NDArray) -> dict[str, float]:
        return dict(model.train_on_batch(x, y, return_dict=True))


class Replicas(Devices):
    """Stock `fit` fails on several workers, so this runs the model's `update` itself."""

    def __init__(self, strategy: Any) -> None:
        import tensorflow as tf

        def step(model: Any, phase: int, x: Any, y: Any) -> Any:  # a new phase is traced anew
            def share(context: Any) -> tuple[Any, ...]:
                count, number = context.num_replicas_in_sync, context.replica_id_in_sync_group
                return tuple(tf.split(whole, count)[number] for whole in (x, y))

            shares = strategy.experimental_distribute_values_from_function(share)
            logs = strategy.run(model.update, shares)
            return {name: strategy.reduce("mean", logs[name], None) for name in sorted(logs)}

        self.strategy, self._step = strategy, tf.function(step, autograph=False)

    def scope(self) -> AbstractContextManager:
        return self.strategy.scope()

    def step(self, model: Any, x: NDArray, y: NDArray) -> dict[str, float]:
        import tensorflow as tf

        try:
            return {k: float(v) for k, v in self._step(model, model.phase, x, y).items()}
        except tf.errors.OpError as error:
            if not cluster():
                raise
            raise KerrganError(
                f"a worker was lost ({type(error).__name__}); start them all again to resume"
            ) from None


@cache
def _mirrored(names: tuple[str, ...]) -> Any:
    """Made once, since a second strategy would number its exchanges as the first did."""
    import tensorflow as tf

    return tf.distribute.MirroredStrategy(names)


def devices_for(batch: int) -> Devices:
    """All hosts' devices, or as many of this host's as the batch can be shared among."""
    if not uses_tensorflow():
        return Devices()
    import tensorflow as tf

    counts = [n for n in range(1, batch // GROUP + 1) if batch % (GROUP * n) == 0]
    if (strategy := cluster()) is None:
        local = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        usable = max((n for n in counts if n <= len(local)), default=1)
        if usable == 1:
            return Devices()
        strategy = _mirrored(tuple(device.name for device in local[:usable]))
    if strategy.num_replicas_in_sync not in counts:
        raise KerrganError(
            f"this preset's batch of {batch} can be shared among {' or '.join(map(str, counts))} "
            f"devices, not {strategy.num_replicas_in_sync}"
        )
    logging.getLogger("kerrgan").info(f"Training on {strategy.num_replicas_in_sync} devices")
    return Replicas(strategy)
