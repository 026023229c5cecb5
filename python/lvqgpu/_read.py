"""The command's readers."""

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from ._errors import LOG, SettingError
from ._labels import from_names
from ._options import StrPath, absolute, is_list, options
from ._worker import call


class Data(NamedTuple):
    """What a file holds. `X.attrs` has the `summary` of how it was read, and any `units`."""

    X: pd.DataFrame
    """A row for each sample, under its id if it has one, and a column for each position or name."""
    y: "pd.Series[Any] | None"
    groups: "pd.Series[Any] | Literal['none'] | None"


def read(source: StrPath, **how: StrPath | int | Sequence[str | int] | None) -> Data:
    """Read a file, a folder of spectra or "example:NAME", in any format that the command reads.

    The keywords are its flags for reading, such as `label="diagnosis"`, `ignore=["age"]` or `labels="sheet.csv"`.
    """
    path = os.fspath(source)
    texts = {name: _as_flag(name, value) for name, value in how.items() if value is not None}
    if path == "":
        raise SettingError("expected a file, a folder or example:NAME, got ''")
    reply = call(
        "read", {"path": path if path.startswith("example:") else absolute(path), "options": options(**texts)}, {}
    )
    found = reply.values
    LOG.info(found["summary"])
    index = None if found["ids"] is None else pd.Index(found["ids"], name="id")
    X = pd.DataFrame(reply.arrays["X"], index=index, columns=reply.arrays.get("axis", found["features"]), copy=False)
    X.attrs = {"summary": found["summary"], "units": found["units"]}
    y = _column(found["labels"], X.index, found["label_name"] or "class")
    return Data(X, y, "none" if found["independent"] else _column(found["groups"], X.index, "group"))


def _as_flag(name: str, value: Any) -> str | list[str]:
    if name == "labels":
        return absolute(value)
    if name in ("ignore", "keep"):
        return [str(column) for column in (value if is_list(value) else [value])]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _column(names: list[str] | None, index: "pd.Index[Any]", title: str) -> "pd.Series[Any] | None":
    if names is None:
        return None
    if "" in names:
        return pd.Series([name or None for name in names], index=index, name=title)
    return pd.Series(from_names(names), index=index, name=title)
