from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import combinations

import keras
import numpy as np
import pytest
import steps
from tensorflow.python.eager import context

from kerrgan.models.trainable import Adam


def nodes_run(call):
    """The largest graph that `call` runs, as it is after TensorFlow has rewritten it."""
    context.enable_run_metadata()
    try:
        call()
        functions = context.export_run_metadata().function_graphs
    finally:
        context.disable_run_metadata()
    return max((graph.node for each in functions for graph in each.partition_graphs), key=len)


def races(nodes):
    """Pairs of uses of one variable, not both reads, of which neither waits for the other."""
    inputs = {node.name: [i.lstrip("^").split(":")[0] for i in node.input] for node in nodes}
    earlier = {}
    for name in TopologicalSorter(inputs).static_order():
        earlier[name] = set(inputs[name]).union(*(earlier[i] for i in inputs[name]))
    uses = defaultdict(list)
    for node in nodes:
        if node.op.endswith("VariableOp") or node.op == "ResourceApplyAdam":
            uses[node.input[0]].append(node)
    return [
        (a.name, b.name)
        for group in uses.values()
        for a, b in combinations(group, 2)
        if {a.op, b.op} != {"ReadVariableOp"}
        and a.name not in earlier[b.name]
        and b.name not in earlier[a.name]
    ]


@pytest.mark.parametrize("preset", steps.RECIPES)
def test_no_weight_is_read_while_a_step_may_be_changing_it(preset):
    build, x, spins = steps.prepare(preset)
    gan = build()
    gan.grow(0)
    nodes = nodes_run(lambda: gan.train_on_batch(x, spins))
    assert any(node.op == "ResourceApplyAdam" for node in nodes)
    assert races(nodes) == []


@pytest.mark.parametrize("momentum", [0.0, 0.9])
def test_adam_is_that_of_keras(momentum):
    def outcome(kind):
        rng = np.random.default_rng(0)
        weights = [keras.Variable(rng.standard_normal(n, np.float32)) for n in (3, 5)]
        rate = keras.optimizers.schedules.CosineDecay(0.1, 8)
        adam = kind(rate, beta_1=momentum, beta_2=0.99, epsilon=1e-3)
        for _ in range(6):
            adam.apply([rng.standard_normal(w.shape, np.float32) for w in weights], weights)
        return np.concatenate([np.ravel(v.numpy()) for v in [*weights, *adam.variables]])

    np.testing.assert_allclose(outcome(Adam), outcome(keras.optimizers.Adam), atol=1e-5)
