"""3 × 3 convolution in a quarter of the multiplications (Lavin and Gray 2016).

Each 4 × 4 tile of the result is a product of polynomials, found from their values at six points
along each axis. It is all matrix products, so derivatives of any order gain as much.
"""

from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.models.backend import Tensor
from kerrgan.models.layers import Conv
from kerrgan.runtime import has_accelerator

_POINTS = 0, 1, -1, 2, -0.5  # and infinity; these keep the rounding small
_TILE, _SPAN = 4, 6
_SIDES, _LEAST_WIDTH = (4, 8, 16), 64  # elsewhere, the transforms cost more than they save


class WinogradConv(Conv):
    """`Conv` but for rounding, and faster for wide, square maps on a CPU."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(width, **kwargs)
        self.suits_device = self.compute_dtype == "float32" and not has_accelerator()

    def call(self, x: Tensor) -> Tensor:
        _, side, _, inputs = x.shape
        if not (self.suits_device and side in _SIDES and inputs >= _LEAST_WIDTH):
            return super().call(x)
        tiles, taps = side // _TILE, np.kron(_values(3), _values(3)) * self.scale
        gather, scatter = _transforms(side)
        kernel = ops.matmul(taps.astype(np.float32), ops.reshape(self.kernel, (9, -1)))

        x = _along_both_axes(gather, ops.transpose(x, (1, 2, 0, 3)), side)
        x = ops.transpose(ops.reshape(x, (_SPAN, tiles, _SPAN, tiles, -1)), (0, 2, 1, 3, 4))
        x = ops.reshape(x, (_SPAN**2, -1, inputs))
        x = ops.matmul(x, ops.reshape(kernel, (_SPAN**2, inputs, -1)))
        x = ops.transpose(ops.reshape(x, (_SPAN, _SPAN, tiles, tiles, -1)), (0, 2, 1, 3, 4))
        x = _along_both_axes(scatter, x, _SPAN * tiles)
        return ops.transpose(ops.reshape(x, (side, side, -1, self.width)), (2, 0, 1, 3)) + self.bias


def _values(terms: int) -> NDArray:
    """The matrix that takes a polynomial's coefficients to its value at each point."""
    return np.vstack([np.vander(_POINTS, terms, increasing=True), np.eye(terms)[-1]])


def _transforms(side: int) -> tuple[NDArray, NDArray]:
    """From a line of pixels, padded with zeros, to (point, tile); and from there to the result."""
    starts = np.arange(0, side, _TILE)
    padded = np.eye(side + 2, side, k=-1)[np.arange(_SPAN)[:, None] + starts]
    gather = np.tensordot(np.linalg.inv(_values(_SPAN)).T, padded, 1)
    placed = np.eye(side)[np.arange(_TILE)[:, None] + starts]
    scatter = np.tensordot(_values(_TILE), placed, 1)
    return gather.reshape(-1, side).astype("f4"), scatter.reshape(-1, side).T.astype("f4")


def _along_both_axes(matrix: NDArray, x: Tensor, side: int) -> Tensor:
    x = ops.matmul(matrix, ops.reshape(x, (side, -1)))
    return ops.matmul(matrix, ops.reshape(x, (len(matrix), side, -1)))
