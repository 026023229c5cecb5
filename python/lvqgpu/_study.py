"""Validates a grid of settings over many splits, as one batch."""

import tempfile
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv

from . import _options
from ._classifier import LVQClassifier, loaded
from ._errors import SettingError
from ._labels import Labels
from ._options import RandomState, StrPath, absolute
from ._report import Report
from ._samples import Samples
from ._settings import Grid
from ._worker import Reply, call

_TABLES = (
    "summary runs differences confusion classes calibration roc curves relevances samples predictions permutations"
).split()
# The columns of the tables that hold classes, and those that hold a cell's number or a name such as "nested".
_OF_CELLS = ("cell", "first", "second")
_OF_CLASSES = ("class", "prediction", "positive")


class Study:
    """What a study found. Printing it gives the command's text, and as a cell's result it shows its report in Jupyter.

    Each table of the command's folder is an attribute: `summary`, `runs`, `confusion`, and the others in `tables`.
    """

    headline: dict[str, Any]
    """The figures to report: those of nested selection, or else of the best cell."""
    results: dict[str, Any]
    """What `lvqgpu study --json` prints."""
    model: LVQClassifier | None
    """The chosen setting, trained on all samples. A grid without nested selection has none."""
    report: Report
    tables: dict[str, pd.DataFrame]

    def __init__(self, reply: Reply, folder: Path, labels: Labels, index: "pd.Index[Any]", ids: list[str]) -> None:
        self._text: str = reply.values["summary"]
        self.headline = reply.values["headline"]
        self.results = reply.values["results"]
        self.report = Report((folder / "report.html").read_text(encoding="utf-8"))
        file = self.results.get("model", {}).get("file")
        self.model = loaded(folder / file, labels) if file else None
        self.tables = {name: _read_table(folder / f"{name}.csv", labels, index, ids) for name in _TABLES}

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = self.__dict__.get("tables", {})
        if name not in tables:
            raise AttributeError(f"a study has no {name!r}; its tables are {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def study(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    folds: int | None = None,
    repeats: int | None = None,
    splits: int | None = None,
    test_fraction: float | None = None,
    leave_one_out: bool = False,
    cv: Any = None,
    nested: bool = True,
    inner_folds: int | None = None,
    select_by: Literal["accuracy", "balanced-accuracy", "auc"] | None = None,
    permutations: int | None = None,
    baselines: bool = False,
    output: StrPath | None = None,
    force: bool = False,
    axis: ArrayLike | None = None,
    positive: Any = None,
    keep_metric: bool = False,
    random_state: RandomState = 0,
    device: str = "auto",
    precision: Literal["float32", "float64"] | None = None,
    threads: int | None = None,
    memory: int | None = None,
    verbose: bool | None = None,
    **settings: Unpack[Grid],
) -> Study:
    """Validate settings over many splits, which keep each of `groups` together. A list in any setting makes a grid.

    The keywords are those of `LVQClassifier` and the flags of `lvqgpu study`. `cv` takes a scikit-learn splitter, or
    pairs of training and test rows, and `memory` is in bytes. With `output`, the same call resumes a stopped study.
    """
    samples, labels = Samples.of(X, axis), Labels.of(y)
    design = {
        "folds": folds,
        "repeats": repeats,
        "splits": splits,
        "test_fraction": test_fraction,
        "leave_one_out": leave_one_out or None,
        "inner_folds": inner_folds,
        "select_by": select_by,
        "permutations": permutations or None,
        "baselines": baselines or None,
    }
    for name, value in design.items():
        if value == 0:  # which the engine would take for "not given"
            raise SettingError(f"{name} can't be 0")
    compute = _options.compute(
        random_state=random_state,
        threads=threads,
        positive=positive,
        keep_metric=keep_metric,
        device=device,
        precision=precision,
        memory=memory,
    )
    shown = design | settings | {"cv": cv, "nested": nested and None, "random_state": compute["seed"]}
    ids = samples.ids() or [str(row) for row in range(len(samples.index))]
    request = {
        **samples.labelled(labels, y, groups),
        "ids": ids,
        "settings": _options.grid(settings, labels.names),
        "compute": compute,
        "force": bool(force),
        "options": _options.options(
            **design,
            no_nested=not nested,
            given=None if cv is None else _splits(cv, samples, labels, groups),
            output=None if output is None else absolute(output),
            command=_as_code(groups is not None, shown | {"positive": positive, "precision": precision}),
        ),
    }
    with tempfile.TemporaryDirectory(prefix="lvqgpu-") as scratch:
        reply = call("study", request | {"path": scratch}, samples.arrays(), progress=verbose)
        return Study(reply, Path(scratch if output is None else output), labels, samples.index, ids)


def _splits(cv: Any, samples: Samples, labels: Labels, groups: Any) -> list[dict[str, Any]]:
    splitter = check_cv(cv, labels.places, classifier=True)
    rows = np.arange(len(samples.values))  # indexing takes masks too
    pairs = splitter.split(samples.values, labels.places, None if isinstance(groups, str) else groups)
    return [{"Train": np.sort(rows[train]).tolist(), "Test": np.sort(rows[test]).tolist()} for train, test in pairs]


def _as_code(grouped: bool, keywords: dict[str, Any]) -> str:
    """The call, for the report to show."""
    arguments = ["X", "y", "groups"] if grouped else ["X", "y"]
    for name, value in keywords.items():
        is_large = isinstance(value, pd.DataFrame) or name == "cv" and _options.is_list(value)
        if value is not None:
            arguments.append(f"{name}={'...' if is_large else repr(value)}")
    return f"lvqgpu.study({', '.join(arguments)})"


def _read_table(path: Path, labels: Labels, index: "pd.Index[Any]", ids: list[str]) -> pd.DataFrame:
    """Read a table, and give it the caller's own classes, and rows in place of the samples' numbers."""
    texts: dict[Hashable, type[str]] = dict.fromkeys([*_OF_CLASSES, *_OF_CELLS, "id"], str)
    table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values=[""], float_precision="round_trip")
    table = table.rename(columns={_options.flag(name): name for name in Grid.__annotations__})
    for column in table.columns.intersection(list(_OF_CLASSES)):
        places = _places(table[column], labels.names)
        table[column] = pd.Categorical.from_codes(places, pd.Index(labels.classes, tupleize_cols=False))
    for column in table.columns.intersection(list(_OF_CELLS)):
        table[column] = table[column].map(
            {cell: int(cell) if cell.isdecimal() else cell for cell in set(table[column])}
        )
    if "id" in table:
        rows = _places(table["id"], ids)
        table = table.assign(sample=rows, id=index[rows].to_numpy()).rename(columns={"sample": "row"})
    return table


def _places(cells: "pd.Series[Any]", names: list[str]) -> Any:
    """Each cell's place among the names, or -1. A file has an apostrophe before what a spreadsheet would run."""
    place_of = {f"'{name}": place for place, name in enumerate(names)} | {n: place for place, n in enumerate(names)}
    return np.array([place_of.get(cell, -1) for cell in cells.tolist()], dtype=np.intp)
