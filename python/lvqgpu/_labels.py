"""Labels of any type, which the engine knows by their names."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ._errors import DataError
from ._worker import Array


def name_of(label: Any) -> str:
    """A label as a CSV file would have it, so that a model serves the command too."""
    if isinstance(label, Enum):
        return label.name
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label).encode(errors="backslashreplace").decode()  # a file's name may not be Unicode


def from_names(names: Sequence[str]) -> Array:
    """The labels that a file's names stand for: whole numbers or truth values where all are, and else text."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    try:
        numbers = np.array([int(name) for name in names], dtype=np.int64)
    except (ValueError, OverflowError):
        return np.array(names, dtype=object)
    return numbers if list(map(str, numbers)) == list(names) else np.array(names, dtype=object)


@dataclass
class Labels:
    """The sorted distinct labels of some samples, their names, and each sample's place among them."""

    classes: Array
    names: list[str]
    places: Array

    @classmethod
    def of(cls, y: Any) -> "Labels":
        if y is None:
            raise DataError("lvqgpu requires y to be passed, but the target y is None")
        labels = vector(y)
        _refuse_missing(labels)
        if labels.dtype.kind in "fc":
            check_classification_targets(labels)
        try:
            classes, places = np.unique(labels, return_inverse=True)
        except TypeError:  # they have no order of their own
            places, classes = pd.factorize(labels)
            order = np.argsort([name_of(label) for label in classes], kind="stable")
            classes, places = classes[order], np.argsort(order)[places]
        names = [name_of(label) for label in classes]
        if "" in names:
            raise DataError(f"y has an empty label in row {np.argmax(places == names.index(''))}")
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise DataError(f"y has different labels that are all written {twice!r}")
        return cls(classes, names, places)

    def by_sample(self) -> list[str]:
        return [self.names[place] for place in self.places.tolist()]


def vector(y: Any) -> Array:
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return y.to_numpy()
    if isinstance(y, list | tuple) and len(set(map(type, y))) > 1 and any(isinstance(label, str) for label in y):
        return np.array(y, dtype=object)  # NumPy would make text of all, and "nan" of a missing one
    labels: Array = column_or_1d(y, warn=True)
    return labels


def _refuse_missing(labels: Array) -> None:
    missing = np.flatnonzero(pd.isna(labels))
    if len(missing):
        raise DataError(f"y has no label (None or NaN) in row {missing[0]}; {len(missing)} rows lack one")


def group_names(groups: Any) -> list[str]:
    """A sample without a group gets the empty name, which ties it to no other."""
    places, distinct = pd.factorize(vector(groups))
    names = [name_of(group) for group in distinct] + [""]
    return [names[place] for place in places.tolist()]
