"""The one place that knows which backend Keras runs on.

Train steps are written as ordinary stateful Keras code. TensorFlow runs that as it is. For JAX,
which wants pure functions, the state is passed in and out through a `StatelessScope`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

type Tensor = Any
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
        if keras.backend.backend() == "tensorflow":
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


def compiled(model: keras.Model, **options: Any) -> Callable[[list[NDArray]], NDArray]:
    """`predict_on_batch`, without its two copies of the result, and safe in several threads."""
    if keras.backend.backend() == "jax":
        import jax

        pure = jax.jit(lambda state, inputs: model.stateless_call(*state, inputs, **options)[0])
        groups = model.trainable_variables, model.non_trainable_variables
        return lambda inputs: np.asarray(pure([[v.value for v in g] for g in groups], inputs))
    import tensorflow as tf

    @cache
    def traced(*kinds: tuple[tuple[int, ...], np.dtype]) -> Any:
        specs = [tf.TensorSpec((None, *shape), dtype) for shape, dtype in kinds]
        function = tf.function(lambda inputs: model(inputs, **options), autograph=False)
        return function.get_concrete_function(specs)

    def run(inputs: list[NDArray]) -> NDArray:
        function = traced(*((x.shape[1:], x.dtype) for x in inputs))
        return np.asarray(memoryview(function(list(map(tf.constant, inputs)))))

    return run


def never_alone(batch: Tensor) -> Tensor:
    """The batch, with a lone example doubled. On AVX2, oneDNN convolves one 100 times slower."""
    count = keras.ops.shape(batch)[0]
    lone = 2 // (count + 1) % 2  # as arithmetic, it serves a known count and a traced one alike
    return keras.ops.take(batch, keras.ops.arange(count + lone) * (1 - lone), axis=0)


def rows_at(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, for an index that is never negative. This is quicker than Keras's `take`."""
    if keras.backend.backend() != "tensorflow":
        return table[index]
    import tensorflow as tf

    return tf.gather_nd(table, index[..., None])


def filtered(planes: Tensor, gain: Tensor) -> Tensor:
    """Scale the Fourier modes of the last two axes, by a gain that is the same at k and -k."""
    *_, rows, columns = planes.shape
    if _has_fft():
        import tensorflow as tf

        half = tf.cast(gain[..., : columns // 2 + 1], tf.complex64)
        return tf.signal.irfft2d(tf.signal.rfft2d(planes) * half, (rows, columns))
    real, imaginary = fft2(planes, keras.ops.zeros_like(planes))
    gain /= rows * columns
    return fft2(real * gain, imaginary * -gain)[0]  # of the conjugate, which inverts it


def fft2(real: Tensor, imaginary: Tensor) -> tuple[Tensor, Tensor]:
    """Over the last two axes."""
    if _has_fft():
        return keras.ops.fft2((real, imaginary))
    for _ in range(2):
        waves = np.fft.fft(np.eye(real.shape[-1], dtype=np.float32))
        a, b, c, d = (
            keras.ops.swapaxes(keras.ops.matmul(part, wave), -1, -2)
            for part in (real, imaginary)
            for wave in (waves.real, waves.imag)
        )
        real, imaginary = a - d, b + c
    return real, imaginary


def _has_fft() -> bool:
    """XLA's own transform can deadlock a CPU's few threads, so XLA gets matrices."""
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return tf.__internal__.get_enclosing_xla_context() is None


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
    if keras.backend.backend() != "tensorflow":
        return 0, 1
    import tensorflow as tf

    context = tf.distribute.get_replica_context()
    return context.replica_id_in_sync_group, context.num_replicas_in_sync
