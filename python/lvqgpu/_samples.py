"""Arrays and data frames as the engine takes them: a row for each sample, and every column a feature."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from ._errors import DataError, SettingError
from ._labels import Labels, group_names, name_of
from ._worker import Array


@dataclass
class Samples:
    values: Array
    index: "pd.Index[Any]"
    headers: list[Any] | None
    """A frame's own names of its columns."""
    axis: Array | None
    units: dict[str, str]

    @classmethod
    def of(cls, X: Any, axis: Any = None, *, fewest: int = 1) -> "Samples":
        values = _values(X, fewest)
        headers, positions = _columns(X)
        if axis is not None:
            positions = _given_axis(axis)
        if not isinstance(X, pd.DataFrame):
            return cls(values, pd.RangeIndex(len(values)), headers, positions, {})
        units = X.attrs.get("units")
        is_ours = isinstance(units, dict) and units.keys() <= {"axis", "axis_unit", "quantity"}
        return cls(values, X.index, headers, positions, X.attrs["units"] if is_ours else {})

    def part(self, first: int, end: int) -> "Samples":
        return replace(self, values=self.values[first:end], index=self.index[first:end])

    def arrays(self) -> dict[str, Array | bytes]:
        return {"X": self.values} if self.axis is None else {"X": self.values, "axis": self.axis}

    def fields(self) -> dict[str, Any]:
        if self.headers is None or self.axis is not None and not isinstance(self.headers[0], str):
            return {"units": self.units}
        return {"units": self.units, "features": [str(header) for header in self.headers]}

    def ids(self) -> list[str] | None:
        """The names of the rows, where a frame has given each its own."""
        if self.index.equals(pd.RangeIndex(len(self.index))):
            return None
        names = [name_of(label) for label in self.index]
        return names if len(set(names)) == len(names) and "" not in names else None

    def labelled(self, labels: Labels, y: Any, groups: Any) -> dict[str, Any]:
        """The fields of a request to learn from the samples."""
        fields = {**self.fields(), "ids": self.ids(), "labels": labels.by_sample()}
        if isinstance(y, pd.Series) and isinstance(y.name, str):
            fields["label_name"] = y.name
        return fields | grouping(groups)


def grouping(groups: Any) -> dict[str, Any]:
    if groups is None:
        return {}
    if not isinstance(groups, str):
        return {"groups": group_names(groups)}
    if groups != "none":
        raise SettingError(f"groups: expected a group for each sample, or 'none', got {groups!r}")
    return {"independent": True}


def _values(X: Any, fewest: int) -> Array:
    """Shares X's memory where that is one block of numbers, of whatever type and order."""
    if isinstance(X, pd.DataFrame):
        X = _frame_values(X)
    elif isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    values: Array = check_array(X, dtype="numeric", ensure_all_finite=False, ensure_min_samples=fewest, input_name="X")
    if values.dtype.kind not in "biuf":
        values = check_array(values, dtype=np.float64, ensure_all_finite=False, input_name="X")
    return values


def _frame_values(frame: pd.DataFrame) -> Array:
    # scikit-learn's own look at each column costs more than a prediction, where there are thousands.
    values = frame.to_numpy()
    if values.dtype.kind in "biufc":
        return values
    for name, dtype in frame.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            try:
                frame[name].to_numpy(np.float64, na_value=np.nan)
            except (TypeError, ValueError):
                raise DataError(f"X has the column {name!r}, which is not of numbers: drop it") from None
    return frame.to_numpy(np.float64, na_value=np.nan)


def _columns(X: Any) -> tuple[list[Any] | None, Array | None]:
    """A frame's headers, and the positions that they are if all are numbers, and do more than count."""
    if not hasattr(X, "columns"):
        return None, None
    headers = X.columns.tolist() if isinstance(X, pd.DataFrame) else list(X.columns)
    numbers = _as_numbers(headers)
    if numbers is None or not _is_count(numbers):
        return headers, numbers
    return headers if isinstance(headers[0], str) else None, None


def _given_axis(axis: Any) -> Array:
    positions = _as_numbers(axis)
    if positions is None:
        raise SettingError("axis: expected a finite number for each column of X")
    return positions


def _as_numbers(names: Any) -> Array | None:
    try:
        numbers = np.asarray(names, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    return numbers if numbers.ndim == 1 and len(numbers) and np.isfinite(numbers).all() else None


def _is_count(numbers: Array) -> bool:
    """Whether columns are only numbered, from 0 or from 1."""
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
