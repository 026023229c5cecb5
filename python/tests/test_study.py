import html
import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

import lvqgpu
from lvqgpu._program import find_program


def test_a_grid_gives_the_commands_figures_and_all_its_tables():
    line = "study example:pima --model glvq,gmlvq --prototypes 1,2 --folds 3 --inner-folds 2 --seed 4"
    line += " --baselines -o theirs --json"
    theirs = json.loads(subprocess.run([find_program(), *line.split()], check=True, capture_output=True).stdout)
    X, y, _ = lvqgpu.read("example:pima")
    grid = {"model": ["glvq", "gmlvq"], "prototypes": range(1, 3)}
    ours = lvqgpu.study(X, y, **grid, folds=3, inner_folds=2, random_state=4, baselines=True)
    assert ours.results["configs"] == theirs["configs"]
    assert ours.headline["test_accuracy"] == theirs["nested"]["test_accuracy"]
    assert ours.summary["cell"].tolist() == [1, 2, 3, 4, "nested", "plsda", "lda"]
    assert set(ours.differences["second"]) <= set(ours.summary["cell"])
    nested = ours.summary.set_index("cell").loc["nested", ["test_accuracy_low", "test_accuracy_high"]]
    assert nested.tolist() == pytest.approx(ours.headline["test_accuracy"]["interval"])
    assert set(ours.tables) == {file.stem for file in Path("theirs").glob("*.csv")}
    np.testing.assert_array_equal(ours.model.prototypes_, lvqgpu.load("theirs/model.lvq").prototypes_)
    assert "nested selection on 2 inner folds" in str(pickle.loads(pickle.dumps(ours)))


def test_a_splitter_gives_what_cross_val_score_does():
    X, y, _ = lvqgpu.read("example:pima")
    cv = StratifiedKFold(3, shuffle=True, random_state=0)
    expected = cross_val_score(lvqgpu.LVQClassifier(model="gmlvq", calibrate="off"), X, y, cv=cv)
    for splits in cv, cv.split(X, y):
        runs = lvqgpu.study(X, y, model="gmlvq", calibrate="off", cv=splits).runs
        np.testing.assert_allclose(runs["test_accuracy"], expected)


@pytest.mark.parametrize("index", [None, [f"=s{i}" for i in range(60)], [7] * 60], ids=["none", "names", "repeats"])
def test_tables_have_the_callers_rows_and_classes(blobs, index):
    X, y = pd.DataFrame(blobs[0].copy(), index=index), np.array(["=A1", "NA", "07"])[blobs[1]]
    X.iloc[3] = np.nan
    with pytest.warns(lvqgpu.LVQWarning, match="left out 1 sample"):
        table = lvqgpu.study(X, y, model="glvq", folds=2).predictions
    assert sorted(table["row"]) == [row for row in range(60) if row != 3]
    assert table["id"].tolist() == X.index[table["row"]].tolist()
    assert table["class"].tolist() == table["prediction"].tolist() == y[table["row"]].tolist()


def test_a_group_is_tested_whole(blobs):
    groups = np.arange(60) % 12
    table = lvqgpu.study(*blobs, groups, model="glvq", folds=4).predictions
    assert table.groupby(groups[table["row"]])["split"].nunique().tolist() == [1] * 12


def test_a_folder_is_resumed(blobs):
    first, second = (lvqgpu.study(*blobs, model="glvq", folds=2, output="results") for _ in range(2))
    assert (second.results["trained_runs"], second.results["resumed_runs"]) == (0, first.results["trained_runs"])
    assert Path("results/report.html").read_text(encoding="utf-8") == second.report.html


def test_the_inline_report_is_the_whole_page_in_a_frame(blobs):
    result = lvqgpu.study(blobs[0], np.array(['"><b>', "b", "c"])[blobs[1]], model="glvq", folds=2)
    inline = result._repr_html_()
    assert inline.count("<") == 2
    assert html.unescape(inline.split('srcdoc="')[1].split('"')[0]) == result.report.html
    assert "lvqgpu.study(X, y, folds=2, model='glvq', random_state=0)" in html.unescape(result.report.html)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"folds": 3, "splits": 4}, "test_fraction can't go with folds"),
        ({"folds": 0}, "folds can't be 0"),
        ({"folds": 2.5}, "folds: expected a whole number"),
        ({"colour": 1}, "no setting"),
        ({"rank": []}, "rank: expected one or more"),
    ],
    ids=str,
)
def test_mistakes(blobs, keywords, message):
    with pytest.raises(lvqgpu.SettingError, match=message):
        lvqgpu.study(*blobs, **keywords)
