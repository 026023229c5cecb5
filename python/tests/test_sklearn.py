import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import lvqgpu


@pytest.mark.filterwarnings("ignore::lvqgpu.LVQWarning")
@pytest.mark.parametrize("settings", [{}, {"model": "gmlvq"}, {"model": "rslvq", "calibrate": "off"}], ids=str)
def test_every_check_of_scikit_learn_passes(settings):
    results = check_estimator(lvqgpu.LVQClassifier(**settings), on_fail=None, on_skip=None)
    assert len(results) > 50
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] != "passed"] == []


def test_a_search_in_two_processes_gives_what_one_does(blobs):
    pipeline = make_pipeline(StandardScaler(), lvqgpu.LVQClassifier(model="glvq"))
    grid = {"lvqclassifier__prototypes": np.arange(1, 3)}
    one, two = (GridSearchCV(pipeline, grid, cv=2, n_jobs=n, scoring="neg_log_loss").fit(*blobs) for n in (1, 2))
    np.testing.assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert two.best_estimator_.score(*blobs) == 1


def test_it_serves_as_a_step_before_another_classifier(blobs, gmlvq):
    pipeline = make_pipeline(gmlvq, LogisticRegression()).set_output(transform="pandas").fit(*blobs)
    assert pipeline.score(*blobs) == 1
    assert list(pipeline[0].transform(blobs[0])) == ["lvqclassifier0", "lvqclassifier1"]


def test_a_pickle_answers_alike_in_a_new_engine(blobs, gmlvq):
    before = gmlvq.fit(*blobs).verdicts(blobs[0])
    stored = pickle.dumps(gmlvq)
    lvqgpu.close()
    pd.testing.assert_frame_equal(pickle.loads(stored).verdicts(blobs[0]), before, check_exact=True)


def test_a_loaded_model_has_the_parameters_that_train_it_again(blobs, gmlvq):
    gmlvq.set_params(random_state=7, prototypes=2).fit(*blobs).save("m.lvq")
    again = clone(lvqgpu.load("m.lvq")).fit(*blobs)
    np.testing.assert_array_equal(again.prototypes_, gmlvq.prototypes_)


def test_only_a_model_with_probabilities_has_predict_proba(blobs):
    model = lvqgpu.LVQClassifier(model="glvq", calibrate="off")
    assert not hasattr(model, "predict_proba")
    assert not hasattr(model.fit(*blobs), "predict_proba")
    assert "probability_0" not in model.verdicts(blobs[0])
