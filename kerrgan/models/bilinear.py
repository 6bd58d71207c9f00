"""Reading grids between their points."""

from collections.abc import Sequence

from keras import ops

from kerrgan.models.backend import Tensor, rows_at


def bilinear(planes: Tensor, row: Tensor, column: Tensor) -> Tensor:
    """Read (channels, n, rows, columns) `planes` at n sets of points, or all at one set.

    A row beyond the edge is held to it. Columns close into a circle, and run from 0 to `columns`.
    """
    channels, _, rows, columns = planes.shape
    row = ops.clip(row, 0, rows - 1)
    top, left = ops.floor(row), ops.clip(ops.floor(column), 0, columns - 1)
    index, steps = ops.cast(top * columns + left, "int32"), (row - top, column - left)
    area, points = rows * columns, row.shape[1:]

    # A gather costs about the same however wide it is, so each layout makes its own wide.
    def each_at_its_own() -> Tensor:
        cells = ops.transpose(ops.reshape(_with_slopes(planes, (3, 2)), (4 * channels, -1)))
        first = area * ops.arange(ops.shape(planes)[1])[:, None, None]
        read = ops.transpose(rows_at(cells, ops.reshape(index + first, (-1,))))
        return _advanced(ops.reshape(read, (4 * channels, -1, *points)), steps)

    def all_at_one() -> Tensor:
        grid = ops.reshape(ops.transpose(ops.reshape(planes, (-1, area))), (1, rows, columns, -1))
        cells = ops.reshape(_with_slopes(grid, (2, 1)), (4 * area, -1))
        read = rows_at(cells, ops.reshape(index[0], (-1,)) + area * ops.arange(4)[:, None])
        values = _advanced(read, [ops.reshape(step[0], (-1, 1)) for step in steps])
        return ops.reshape(ops.transpose(values[0]), (channels, -1, *points))

    return ops.cond(ops.equal(ops.shape(row)[0], 1), all_at_one, each_at_its_own)


def _with_slopes(values: Tensor, axes: Sequence[int]) -> Tensor:
    """Each of `axes` doubles the first axis, with the change from one point to the next."""
    for axis in axes:
        values = ops.concatenate([values, ops.roll(values, -1, axis) - values])
    return values


def _advanced(read: Tensor, steps: Sequence[Tensor]) -> Tensor:
    """Follow the slopes of `_with_slopes`, the last axis first."""
    parts = ops.unstack(read)  # each is small enough to stay in a cache
    for step in steps:
        half = len(parts) // 2
        parts = [parts[i] + step * parts[half + i] for i in range(half)]
    return ops.stack(parts)
