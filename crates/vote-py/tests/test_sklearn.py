import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from vote.sklearn import TVBC1, TVBC2, ForestClassifier, TensorMetricClassifier

ESTIMATORS = [ForestClassifier(), TVBC1(), TVBC2(), TensorMetricClassifier()]
RNG = np.random.default_rng(0)


def excused(_):
    return {"check_sample_weight_equivalence_on_dense_data": "a bootstrap draws other rows"}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=excused)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_grid_search_across_processes():
    pipeline = make_pipeline(StandardScaler(), TVBC2())
    search = GridSearchCV(pipeline, {"tvbc2__sigma": [None, 0.3]}, cv=3, n_jobs=2)
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.9


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_columns_of_text_and_text_labels(estimator):
    frame = pd.DataFrame(
        {"colour": RNG.choice(["red", "green", "blue"], 200), "x": RNG.random(200)}
    )
    labels = np.where(frame.colour == "green", "go", "stop")
    asked = pd.DataFrame({"colour": ["green", "red", "mauve", None], "x": [0.5, 0.5, 0.5, np.nan]})
    assert list(estimator.fit(frame, labels).predict(asked)[:2]) == ["go", "stop"]


def test_a_row_of_no_weight_is_not_learned():
    X = np.tile(RNG.random((100, 2)), (2, 1))
    y = np.r_[X[:100, 0] > 0.5, X[:100, 0] <= 0.5]
    forest = ForestClassifier().fit(X, y, sample_weight=np.repeat([1, 0], 100))
    assert forest.score(X[:100], y[:100]) > 0.97
