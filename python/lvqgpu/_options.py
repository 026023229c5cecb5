"""Python's values as the engine's settings and options."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from ._errors import SettingError
from ._labels import name_of

StrPath = str | os.PathLike[str]
RandomState = int | np.random.RandomState | None


def absolute(path: StrPath) -> str:
    """The engine doesn't follow Python's working directory."""
    return os.path.join(os.getcwd(), path) if not os.path.isabs(path) else os.fspath(path)


def flag(name: str) -> str:
    return name.replace("_", "-")


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def grid(settings: Mapping[str, Any], classes: Sequence[str]) -> dict[str, list[str]]:
    """Each setting's values, as the text that its flag takes."""
    texts = {}
    for name, given in settings.items():
        if given is None:
            continue
        values = list(given) if is_list(given) and not (name == "cost_matrix" and _is_matrix(given)) else [given]
        if not values or any(value is None for value in values):
            raise SettingError(f"{name}: expected one or more values, and no None among them")
        if name == "cost_matrix":
            values = [_mistakes(value, classes) for value in values]
        texts[flag(name)] = [_text(value) for value in values]
    return texts


def _is_matrix(value: Any) -> bool:
    try:
        return np.asarray(value, dtype=np.float64).ndim == 2
    except (TypeError, ValueError):
        return False


def _mistakes(costs: Any, classes: Sequence[str]) -> Any:
    """Costs by the engine's names of the mistakes. A matrix has a row for each true class."""
    if _is_matrix(costs):
        rows = columns = classes
        if isinstance(costs, pd.DataFrame):
            rows, columns = list(map(name_of, costs.index)), list(map(name_of, costs.columns))
        if np.shape(costs) != (len(rows), len(columns)):
            raise SettingError(f"cost_matrix: expected {len(classes)} rows and columns, got {np.shape(costs)}")
        cells = np.ndenumerate(np.asarray(costs, dtype=np.float64))
        costs = {(rows[i], columns[j]): cost for (i, j), cost in cells if rows[i] != columns[j] or cost != 0}
    if not isinstance(costs, Mapping):
        return costs
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in costs):
        raise SettingError("cost_matrix: expected keys such as ('cancer', 'control'), the true class first")
    return {f"{name_of(true)}-as-{name_of(predicted)}": cost for (true, predicted), cost in costs.items()}


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "+".join(f"{name_of(label)}:{_text(number)}" for label, number in value.items())
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)


def options(**given: Any) -> dict[str, Any]:
    """Those that are set, as JSON can hold them. The engine checks their names and types."""
    return {flag(name): _plain(value) for name, value in given.items() if value is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if is_list(value):
        return [_plain(item) for item in value]
    if isinstance(value, int | str) or isinstance(value, float) and np.isfinite(value):
        return value
    return str(value)


def threads_or_share(threads: int | None) -> int | None:
    """joblib tells its processes their share of the cores in OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if threads is None and share.isdecimal() else threads


def compute(*, random_state: RandomState, threads: int | None, positive: Any, **others: Any) -> dict[str, Any]:
    seed: Any = random_state
    if not isinstance(seed, numbers.Integral):
        seed = check_random_state(random_state).randint(2**31 - 1)
    named = None if positive is None else name_of(positive)
    return options(seed=seed, threads=threads_or_share(threads), positive=named, **others)
