"""Statistics of many frames, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

_ANGLES = "position_angle", "closure_phase"
_FINEST_DEPRESSION = 0.02  # dex; a shadow that is always black has no deviation of its own


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each frame. Names end in the frequency, as in `flux_jy@230`."""

    names: tuple[str, ...]
    values: NDArray

    @classmethod
    def of(cls, columns: Mapping[str, NDArray]) -> Table:
        return cls(tuple(columns), np.stack(list(columns.values()), axis=1))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> NDArray:
        return self.values[:, self.names.index(name)]

    def __add__(self, other: Table) -> Table:
        return replace(self, values=np.concatenate([self.values, other.values]))

    def containing(self, *parts: str) -> NDArray:
        """Which statistics have one of `parts` in their names."""
        return np.array([any(part in name for part in parts) for name in self.names])

    def about(self, reference: Table) -> Table:
        """With each angle within half a turn of its circular mean in `reference`."""
        middle = np.angle(np.exp(1j * np.radians(reference.values)).mean(axis=0), deg=True)
        unwrapped = middle + (self.values - middle + 180) % 360 - 180
        return replace(self, values=np.where(self.containing(*_ANGLES), unwrapped, self.values))

    @property
    def mean(self) -> NDArray:
        return self.values.mean(axis=0)

    @property
    def deviation(self) -> NDArray:
        """Kept clear of zero, for statistics that hardly vary."""
        finest = np.where(self.containing("depression"), _FINEST_DEPRESSION, 1e-3 * abs(self.mean))
        return np.hypot(self.values.std(axis=0), finest + 1e-9)
