"""Train steps that run on either backend.

They are written as ordinary stateful Keras code. TensorFlow runs that as it is. For JAX, which
wants pure functions, the state is passed in and out through a `StatelessScope`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras

from kerrgan.models.backend import Tensor
from kerrgan.runtime import uses_tensorflow

type Logs = dict[str, Tensor]
type Objective = Callable[[], tuple[Tensor, Logs]]


class Trainable(keras.Model):
    """A model that trains its parts, each with its own optimizer, through `update`."""

    def update(self, x: Tensor, y: Tensor) -> Logs:
        """Train on one batch, and return the figures to log."""
        raise NotImplementedError

    def rows(self, count: Tensor) -> Tensor:
        """The places in the whole batch of this replica's `count` examples."""
        return _replica()[0] * count + keras.ops.arange(count)

    def train_step(self, *arguments: Any) -> Any:
        x, y, _ = keras.utils.unpack_x_y_sample_weight(arguments[-1])
        if keras.backend.backend() != "jax":
            return self.update(x, y)
        groups = self._state_groups()
        pairs = zip(keras.tree.flatten(groups), keras.tree.flatten(arguments[0]), strict=True)
        with keras.StatelessScope(list(pairs)) as scope:
            logs = self.update(x, y)
        return logs, keras.tree.map_structure(scope.get_current_value, groups)

    def compile_parts(
        self, parts: Sequence[tuple[keras.Layer, keras.Optimizer]], xla: bool = False
    ) -> None:
        """Compile with one optimizer a part, held so that `fit` and checkpoints carry them all."""
        owner = {id(v): optimizer for part, optimizer in parts for v in part.trainable_variables}
        optimizer = keras.optimizers.MultiOptimizer(lambda variable: owner[id(variable)])
        optimizer.build(self.trainable_variables)
        if uses_tensorflow():
            _keep_order()
        # XLA gains TensorFlow nothing on a CPU; JAX has no other way to run.
        jit_compile = xla or keras.backend.backend() == "jax"
        self.compile(optimizer=optimizer, auto_scale_loss=False, jit_compile=jit_compile)

    def descend(self, objective: Objective, part: keras.Layer, optimizer: keras.Optimizer) -> Logs:
        """Take one step on `part` down the loss that `objective` returns with its logs."""
        variables = part.trainable_variables
        differentiate = self._jax_gradients if keras.backend.backend() == "jax" else _tape_gradients
        gradients, logs = differentiate(objective, variables)
        # Layers that have not grown in yet have no gradient.
        optimizer.apply_gradients(
            [pair for pair in zip(gradients, variables, strict=True) if pair[0] is not None]
        )
        return logs

    def _state_groups(self) -> tuple[list[keras.Variable], ...]:
        return (
            list(self.trainable_variables),
            list(self.non_trainable_variables),
            list(self.optimizer.variables),
            list(self.metrics_variables),
        )

    def _jax_gradients(
        self, objective: Objective, variables: list[keras.Variable]
    ) -> tuple[list[Tensor], Logs]:
        import jax

        # An inner scope inherits nothing from an outer one, so hand it the whole state.
        state = [(v, v.value) for v in keras.tree.flatten(self._state_groups())]
        moving = self.non_trainable_variables

        def pure(values: list[Tensor]) -> tuple[Tensor, tuple[Logs, list[Tensor]]]:
            with keras.StatelessScope([*state, *zip(variables, values, strict=True)]):
                loss, logs = objective()
                return loss, (logs, [variable.value for variable in moving])

        gradients, (logs, moved) = jax.grad(pure, has_aux=True)([v.value for v in variables])
        for variable, value in zip(moving, moved, strict=True):
            variable.assign(value)
        return gradients, logs


class Adam(keras.optimizers.Adam):
    """On TensorFlow, one operation for each weight instead of twenty. XLA fuses them for JAX."""

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        if not uses_tensorflow():
            super().update_step(gradient, variable, learning_rate)
            return
        import tensorflow as tf

        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].handle,
            v=self._velocities[index].handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


def _keep_order() -> None:
    """Turn off a graph rewrite that lets a weight be updated before the same step has read it.

    It drops that order as implied by the node that gathers all gradients, then drops the node.
    """
    import tensorflow as tf

    tf.config.optimizer.set_experimental_options({"dependency_optimization": False})


def _tape_gradients(
    objective: Objective, variables: list[keras.Variable]
) -> tuple[list[Tensor], Logs]:
    import tensorflow as tf

    with tf.GradientTape() as tape:
        loss, logs = objective()
    share = tf.constant(1 / _replica()[1])  # optimizers sum the replicas' gradients
    return tape.gradient(loss, variables, share), logs


def _replica() -> tuple[Tensor, int]:
    """This replica's number under `tf.distribute`, and how many there are."""
    if not uses_tensorflow():
        return 0, 1
    import tensorflow as tf

    context = tf.distribute.get_replica_context()
    return context.replica_id_in_sync_group, context.num_replicas_in_sync
