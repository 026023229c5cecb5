"""Where a training begins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._errors import SettingError
from ._labels import Labels, name_of
from ._worker import Array


@dataclass(frozen=True, eq=False)
class Start:
    """Prototypes and a metric to start from, as a classifier's attributes have them. Each part is optional."""

    prototypes: ArrayLike | None = None
    labels: Any = None
    """Each prototype's. The default is a frame's index, or else the sorted classes."""
    omega: ArrayLike | None = None
    relevances: ArrayLike | None = None
    """GRLVQ's λ, in the distance Σ λ(x - w)²."""

    def _arrays(self, headers: list[Any] | None) -> dict[str, Array]:
        parts = {"prototypes": self.prototypes, "omega": self.omega, "relevances": self.relevances}
        return {name: _rows(name, part, headers) for name, part in parts.items() if part is not None}

    def _label_names(self, labels: Labels) -> list[str] | None:
        if self.labels is not None:
            return [name_of(label) for label in self.labels]
        if isinstance(self.prototypes, pd.DataFrame):
            return [name_of(label) for label in self.prototypes.index]
        return None if self.prototypes is None else labels.names


def _rows(name: str, part: Any, headers: list[Any] | None) -> Array:
    """A matrix, in which several are stacked. Columns that have X's names are put in its order."""
    if isinstance(part, pd.Series):
        part = part.to_frame().T
    if isinstance(part, pd.DataFrame) and headers is not None and sorted(map(str, part)) == sorted(map(str, headers)):
        part = part.rename(columns=str)[list(map(str, headers))] if part.columns.is_unique else part
    try:
        values = np.asarray(part, dtype=np.float64)
        return values.reshape(-1, values.shape[-1])
    except (TypeError, ValueError, IndexError):
        raise SettingError(f"start: expected {name} to be an array of numbers") from None
