import datetime
import enum
import io
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lvqgpu
from lvqgpu import _classifier, _worker
from lvqgpu._program import find_program

Colour = enum.Enum("Colour", "red green blue")


def command(*arguments):
    return subprocess.run([find_program(), *arguments], check=True, capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize(
    "classes",
    [
        [10, -1, 2],
        ["10", "9", "8"],  # which the engine sorts otherwise than NumPy
        ["=A1", 'é "x", y', "NA"],
        [3.0, 1.0, 2.0],
        [b"a", b"b", b"c"],
        ["\udcff", "a\nb", " a"],
        ["a", 1, (2, 3)],
        list(Colour),
        [datetime.date(2020, month, 1) for month in (3, 2, 1)],
    ],
    ids=ascii,
)
def test_labels_come_back_as_they_were_given(blobs, gmlvq, classes):
    X, y = blobs[0], [classes[k] for k in blobs[1]]
    gmlvq.fit(X, y)
    assert gmlvq.predict(X).tolist() == y
    assert gmlvq.score(X, y[1:2] + y[1:]) == 59 / 60
    assert gmlvq.classes_[gmlvq.predict_proba(X).argmax(1)].tolist() == y
    assert gmlvq.classes_[gmlvq.decision_function(X).argmax(1)].tolist() == y
    assert gmlvq.predict(gmlvq.prototypes_).tolist() == gmlvq.prototype_labels_.tolist()
    assert gmlvq.verdicts(X)["prediction"].tolist() == y


@pytest.mark.parametrize("dtype", ["category", "Int64", "string", object])
def test_labels_may_be_any_series(blobs, gmlvq, dtype):
    y = pd.Series(blobs[1]).astype(dtype)
    assert gmlvq.fit(blobs[0], y).predict(blobs[0]).tolist() == y.tolist()


def test_no_layout_or_type_of_the_array_changes_the_model(blobs, gmlvq, monkeypatch):
    monkeypatch.setattr(_worker, "_PIECE_BYTES", 300)
    X, y = np.round(10 * blobs[0]), blobs[1]
    expected = gmlvq.fit(X, y).decision_function(X)
    monkeypatch.setattr(_classifier, "_VALUES_IN_PART", 35)
    spread = np.repeat(X, 2, axis=1)[:, ::2]
    frames = pd.DataFrame(X), pd.DataFrame(X).astype({0: "Int64", 1: "float32", 2: object})
    for same in np.asfortranarray(X), spread, X.astype("f4"), X.astype(">f8"), X.astype("i2"), X.tolist(), *frames:
        np.testing.assert_array_equal(gmlvq.fit(same, y).decision_function(same), expected)


def test_a_column_that_counts_the_rows_stays_a_feature(blobs, gmlvq):
    X = pd.DataFrame({"id": np.arange(60), "class": blobs[0][:, 0], "group": blobs[0][:, 1]})
    assert list(gmlvq.fit(X, blobs[1]).columns_) == ["id", "class", "group"]


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_array_is_not_copied(gmlvq, order):
    X = np.random.default_rng(0).normal(size=(2000, 2000)).astype(np.float64, order=order)
    gmlvq.set_params(model="glvq", preprocess="none", epochs=0, calibrate="off")
    tracemalloc.start()
    gmlvq.fit(X, np.arange(2000) % 2).predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@pytest.mark.parametrize("step", [1, -1])
def test_python_and_the_command_make_the_same_model(curves, step):
    X, y, axis = curves
    table = pd.DataFrame(X[:, ::step], columns=axis[::step]).assign(**{"class": y})
    table.to_csv("d.csv", index=False)
    command("train", "d.csv", "-o", "theirs.lvq")
    table = pd.read_csv("d.csv", float_precision="round_trip")
    X = table.drop(columns="class")
    model = lvqgpu.LVQClassifier().fit(X, table["class"])
    model.save("ours.lvq")
    assert Path("ours.lvq").read_bytes() == Path("theirs.lvq").read_bytes()

    theirs = pd.read_csv(io.StringIO(command("predict", "theirs.lvq", "d.csv"))).fillna({"reason": ""})
    theirs["prototype"] -= 1
    for samples in X, X.to_numpy():
        ours = lvqgpu.load("theirs.lvq").verdicts(samples).astype({"prediction": int})
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, check_dtype=False)


@pytest.mark.parametrize("columns", [np.arange(81), np.arange(81)[::-1], np.random.default_rng(0).permutation(81)])
def test_attributes_follow_the_callers_order_of_columns(curves, columns):
    X, y, axis = curves[0][:, columns], curves[1], curves[2][columns]
    model = lvqgpu.LVQClassifier(model="gmlvq", axis=axis, preprocess="crop:1100:1900+zscore").fit(X, y)
    kept = (axis >= 1100) & (axis <= 1900)
    np.testing.assert_array_equal(model.columns_, axis[kept])
    np.testing.assert_allclose(model.prototypes_[1], X[y == 1][:, kept].mean(0), atol=0.3)
    assert abs(model.columns_[model.importance_.argmax()] - 1400) <= 50
    assert model.relevances_.sum() == pytest.approx(1)
    assert model.score(X, y) == 1


@pytest.mark.parametrize("name", [float, str, "nm{}".format])
def test_a_given_axis_overrules_a_frames_names(curves, gmlvq, name):
    X, y, axis = curves
    frame = pd.DataFrame(X, columns=list(map(name, axis)))
    expected = gmlvq.set_params(axis=1e7 / axis).fit(X, y).decision_function(X)
    np.testing.assert_array_equal(gmlvq.decision_function(frame), expected)
    np.testing.assert_array_equal(gmlvq.fit(frame, y).decision_function(frame), expected)


@pytest.mark.filterwarnings("ignore:every sample has the class")
def test_one_class_answers_by_its_verdict(blobs):
    X, y = blobs
    model = lvqgpu.LVQClassifier().fit(X[y == 0], y[y == 0])
    accepted = model.verdicts(X)["verdict"] == "ok"
    assert accepted[y == 0].mean() >= 0.9
    assert not accepted[y != 0].any()
    assert [label["accepted"] for label in model.evaluate(X[y != 0], y[y != 0]).results["acceptance"]] == [0, 0]


def test_frames_are_matched_by_name(blobs, gmlvq):
    X = pd.DataFrame(blobs[0], columns=list("abcde"))
    expected = gmlvq.fit(X, blobs[1]).decision_function(X)
    np.testing.assert_array_equal(gmlvq.decision_function(X[list("edcba")].assign(f=0)), expected)
    with pytest.raises(lvqgpu.DataError, match='missing 1 feature of the model: "c"'):
        gmlvq.predict(X.drop(columns="c"))


def test_transform_keeps_the_models_differences_of_distance(blobs):
    X, y = blobs
    model = lvqgpu.LVQClassifier(model="glvq", preprocess="none", calibrate="off").fit(X, y)

    def differences(samples, prototypes):
        return np.diff(((samples[:, None] - prototypes) ** 2).sum(2))

    placed = model.transform(X)
    assert placed.shape == (60, 2)
    expected = differences(X, model.prototypes_)
    np.testing.assert_allclose(differences(placed, model.transform(model.prototypes_)), expected, atol=1e-9)
    np.testing.assert_allclose(model.transform(X[7:8]), placed[7:8], atol=1e-9)
    assert model.project(X, dims=3).samples.shape == (60, 3)


def test_strangers_and_broken_samples_are_named(blobs, gmlvq, monkeypatch):
    monkeypatch.setattr(_classifier, "_VALUES_IN_PART", 10)
    gmlvq.fit(*blobs)
    new = pd.DataFrame(blobs[0][:4].copy(), index=list("wxyz"))
    new.loc["x"], new.loc["z", 0] = 1e3, np.inf
    table = gmlvq.verdicts(new)
    assert table.loc[["x", "z"], "verdict"].tolist() == ["unknown", "unusable"]
    assert table["prediction"].isna().tolist() == [False, True, False, True]
    with pytest.warns(lvqgpu.LVQWarning, match="see verdicts") as caught:
        gmlvq.predict(new[:3])
    assert caught[0].filename == __file__
    with pytest.raises(lvqgpu.DataError, match="row 3: .*infinite"):
        gmlvq.predict(new)


def test_a_row_that_is_left_out_is_named_as_python_counts(blobs, gmlvq):
    X = blobs[0].copy()
    X[17] = np.nan
    with pytest.warns(lvqgpu.LVQWarning, match="left out 1 sample(?s:.*)row 17"):
        gmlvq.fit(X, blobs[1])


def test_groups_keep_replicates_from_making_a_model_sure():
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(20), 4)
    X = generator.normal(size=(20, 30))[groups] + generator.normal(scale=0.01, size=(80, 30))

    def sureness(groups):
        return lvqgpu.LVQClassifier(model="gmlvq").fit(X, np.arange(80) // 4 % 2, groups).predict_proba(X).max(1).mean()

    assert sureness(groups) < 0.8 < 0.9 < sureness(None)


def test_class_weights_take_the_callers_labels(blobs, gmlvq):
    gmlvq.set_params(class_weights={0: 3, 2.0: 0.5}).fit(*blobs)
    assert gmlvq.settings_["class_weights"] == "0:3+2:0.5"


def test_a_cost_matrix_has_three_forms_and_moves_the_errors():
    X, y, _ = lvqgpu.read("example:pima")
    common, rare = y.value_counts().index
    frame = pd.DataFrame([[0, 10], [1, 0]], [rare, common], [rare, common])
    forms = None, {(rare, common): 10}, frame, frame.sort_index().sort_index(axis=1).to_numpy()
    plain, *costed = (lvqgpu.LVQClassifier(model="glvq", cost_matrix=costs).fit(X, y).predict(X) for costs in forms)
    assert costed[0].tolist() == costed[1].tolist() == costed[2].tolist()
    assert (costed[0][y == rare] == common).sum() < (plain[y == rare] == common).sum() / 3


def test_prototypes_by_class_with_a_matrix_each(blobs):
    X, y = blobs
    model = lvqgpu.LVQClassifier(model="lgmlvq", matrices="class", rank=2, prototypes={2: 3}).fit(X, y)
    assert model.prototype_labels_.tolist() == [0, 1, 2, 2, 2]
    assert model.omega_.shape == (5, 2, 5)
    table = model.verdicts(X)
    winner = table["prototype"].to_numpy()
    distances = (np.einsum("irj,ij->ir", model.omega_[winner], X - model.prototypes_[winner]) ** 2).sum(1)
    np.testing.assert_allclose(table["distance"], distances, rtol=1e-9)


def test_history_and_bands_outlast_a_file(curves):
    X, y, axis = curves
    lvqgpu.LVQClassifier(model="gmlvq", axis=axis, optimizer="sgd", lr_decay=0.1, epochs=20).fit(X, y).save("m.lvq")
    model = lvqgpu.load("m.lvq")
    assert model.history_["epoch"].iloc[[0, -1]].tolist() == [0, 20]
    assert model.history_["cost"].iloc[-1] == model.cost_
    assert model.stopped_
    best = model.bands_.iloc[0]
    assert best["from"] <= 1400 <= best["to"]
    assert (best["supported"], best["higher"], best["lower"]) == (True, 1, 0)


@pytest.mark.parametrize("columns", [np.arange(81)[::-1], np.random.default_rng(0).permutation(81)])
@pytest.mark.parametrize(
    "settings", [{"model": "gmlvq"}, {"model": "lgmlvq"}, {"model": "lgmlvq", "matrices": "class"}]
)
def test_a_training_starts_where_another_ended(curves, columns, settings):
    X, y, axis = curves[0][:, columns], curves[1], curves[2][columns]
    common = {"axis": axis, "preprocess": "zscore", "precision": "float64", "calibrate": "off", "keep_metric": True}
    first = lvqgpu.LVQClassifier(prototypes=2, rank=2, epochs=3, **settings, **common).fit(X, y)
    for start in first, lvqgpu.Start(first.prototypes_, first.prototype_labels_, first.omega_):
        second = lvqgpu.LVQClassifier(epochs=0, **settings, **common).fit(X, y, start=start)
        np.testing.assert_allclose(second.prototypes_, first.prototypes_, atol=1e-9)
        assert second.cost_ == pytest.approx(first.cost_, abs=1e-9)


@pytest.mark.filterwarnings("ignore:the start may have seen")
def test_a_start_may_be_a_frame_by_class(blobs):
    X, y = pd.DataFrame(blobs[0], columns=list("abcde")), blobs[1]
    medians = X.groupby(y).median()
    model = lvqgpu.LVQClassifier(model="grlvq", epochs=0, preprocess="none", precision="float64")
    model.fit(X, y, start=lvqgpu.Start(medians.iloc[::-1, ::-1], relevances=pd.Series([1, 1, 0, 0, 0], list("baedc"))))
    np.testing.assert_allclose(model.prototypes_[np.argsort(model.prototype_labels_)], medians, atol=1e-9)
    assert (model.relevances_ > 0.1).tolist() == [True, True, False, False, False]
    for wrong in "model.lvq", lvqgpu.Start(np.ones((3, 2))), lvqgpu.Start(np.ones((2, 5))), lvqgpu.Start("text"):
        with pytest.raises(ValueError, match="start"):
            model.fit(X, y, start=wrong)


def test_an_evaluation_agrees_with_score_and_knows_its_training_rows(gmlvq):
    X, y, _ = lvqgpu.read("example:pima")
    test = gmlvq.fit(X[:500], y[:500]).evaluate(X[500:], y[500:])
    low, high = test.results["intervals"]["accuracy"]
    assert low < test.results["accuracy"] == gmlvq.score(X[500:], y[500:]) < high
    assert f"{test.results['accuracy']:.1%}" in str(test)
    assert f"{test.results['accuracy']:.1%}" in test._repr_html_()
    with pytest.warns(lvqgpu.LVQWarning, match="test on new samples"):
        gmlvq.evaluate(X, y)


def test_a_group_gets_one_row(blobs, gmlvq):
    groups = 100 - np.arange(60) % 6
    table = gmlvq.fit(*blobs).verdicts(blobs[0], groups)
    assert table["prediction"].to_dict() == {100: 0, 99: 1, 98: 2, 97: 0, 96: 1, 95: 2}
    assert table["replicates"].tolist() == table["agreeing"].tolist() == [10] * 6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "gmlvqq"}, "model: expected one of .* did you mean gmlvq"),
        ({"batch_size": -1}, "batch_size: expected a number"),
        ({"model": "glvq", "omega_init": "random"}, "omega_init would have no effect"),
        ({"rank": [1, 2]}, "study compares several"),
        ({"threads": "all"}, "threads: expected a whole number"),
        ({"random_state": -1}, "random_state: expected a whole number of 0 or more"),
        ({"axis": "nm"}, "axis: expected a finite number"),
        ({"cost_matrix": np.ones((2, 2))}, "expected 3 rows and columns"),
        ({"cost_matrix": np.ones((3, 3))}, "cost_matrix"),
        ({"positive": 5}, "positive"),
    ],
    ids=str,
)
def test_a_mistake_names_the_setting_as_python_spells_it(blobs, settings, message):
    with pytest.raises(lvqgpu.SettingError, match=message):
        lvqgpu.LVQClassifier(**settings).fit(*blobs)


def test_bad_data_gets_its_cause_and_place(blobs, gmlvq):
    X, y = blobs
    for arguments, message in [
        ((X, y[:-1]), "60 samples but 59 labels"),
        ((X, y, [1, 2]), "60 samples but 2 groups"),
        ((X, ["a", "b"] * 29 + ["a", np.nan]), "no label .* in row 59"),
        ((X, ["a", ""] * 30), "empty label in row 1"),
        ((X, ["1", 1] * 30), "all written '1'"),
        ((pd.DataFrame(X).assign(site="north"), y), "column 'site'"),
    ]:
        with pytest.raises(lvqgpu.DataError, match=message):
            gmlvq.fit(*arguments)
    with pytest.raises(lvqgpu.DataError, match="2 positions, but X has 5 columns"):
        gmlvq.set_params(axis=[1, 2]).fit(X, y)


def test_files_are_guarded(blobs, gmlvq):
    gmlvq.fit(*blobs)
    for thing in gmlvq, gmlvq.report(*blobs):
        Path("mine").write_text("a,b\n")
        with pytest.raises(lvqgpu.DataError, match="won't replace .* force=True"):
            thing.save("mine")
        with pytest.raises(lvqgpu.DataError, match="not an lvqgpu model"):
            lvqgpu.load("mine")
        thing.save("mine", force=True)
        thing.save(Path("mine"))
    with pytest.raises(FileNotFoundError):
        lvqgpu.load("absent.lvq")


def test_read_takes_the_commands_flags():
    Path("d.csv").write_text("name;age;400;300;350;kind\na;31;1,5;2;3;1\nb;45;4;5;6,5;2\n")
    X, y, groups = lvqgpu.read("d.csv", label="kind", id="name", ignore="age", group="none")
    pd.testing.assert_frame_equal(X, pd.DataFrame([[2, 3, 1.5], [5, 6.5, 4]], X.index, [300.0, 350, 400], dtype=float))
    assert (y.to_dict(), groups) == ({"a": 1, "b": 2}, "none")
    with pytest.raises(lvqgpu.SettingError, match="no option colour"):
        lvqgpu.read("d.csv", colour="red")
