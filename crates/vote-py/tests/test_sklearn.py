import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from vote.sklearn import (
    TVBC1,
    TVBC2,
    ForestClassifier,
    ForestRegressor,
    TensorMetricClassifier,
    load,
)

ESTIMATORS = [ForestClassifier(), TVBC1(), TVBC2(), TensorMetricClassifier()]
RNG = np.random.default_rng(0)


def excused(_):
    return {"check_sample_weight_equivalence_on_dense_data": "a bootstrap draws other rows"}


@parametrize_with_checks([*ESTIMATORS, ForestRegressor()], expected_failed_checks=excused)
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
    with pytest.warns(UserWarning, match='not seen in training, such as "mauve"'):
        assert list(estimator.fit(frame, labels).predict(asked)[:2]) == ["go", "stop"]


def test_a_row_of_no_weight_is_not_learned():
    X = np.tile(RNG.random((100, 2)), (2, 1))
    y = np.r_[X[:100, 0] > 0.5, X[:100, 0] <= 0.5]
    forest = ForestClassifier().fit(X, y, sample_weight=np.repeat([1, 0], 100))
    assert forest.score(X[:100], y[:100]) > 0.97


@pytest.fixture
def sales():
    share = RNG.random(300)
    frame = pd.DataFrame(
        {
            "price": [f"${5000 * own:,.2f}" for own in share],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 999, 300), "D"),
            "shop": pd.Categorical(RNG.choice(["north", "south"], 300)),
            "units": RNG.integers(0, 9, 300),
        }
    )
    return frame, share


def test_a_frame_gives_the_programs_model_and_each_opens_the_others(sales, program):
    frame, share = sales
    labels, table = np.where(share + RNG.normal(0, 0.2, 300) > 0.5, 1, 0), "t.csv"
    frame.assign(sold=labels).to_csv(table, index=False)
    subprocess.run([sys.executable, "-m", "vote", "train", table, "-o", "theirs.vote"], check=True)
    ours = ForestClassifier().fit(frame, labels)
    ours.save("ours.vote")
    shares = [
        row["probabilities"]["1"] for row in program("predict", "ours.vote", table, "--proba")
    ]
    theirs = load("theirs.vote")
    assert np.allclose(theirs.predict_proba(frame[frame.columns[::-1]])[:, 1], shares)
    assert (theirs.predict(frame) == ours.predict(frame.to_numpy())).all()


def test_pandas_arrow_and_polars_give_one_model(sales):
    frame, share = sales
    others = frame.convert_dtypes(dtype_backend="pyarrow"), pa.table(frame), pl.from_pandas(frame)
    answers = ForestRegressor().fit(frame, share).predict(frame)
    assert np.abs(answers - share).mean() < 0.02
    for other in others:
        assert (ForestRegressor().fit(other, share).predict(other) == answers).all()


def test_an_id_is_left_out_with_a_warning(sales):
    frame, share = sales
    with pytest.warns(UserWarning, match="only identifies rows"):
        forest = ForestRegressor().fit(frame.assign(id=range(300)), share)
    assert forest.feature_importances_[0] > 0.9 and forest.feature_importances_[4] == 0


def test_scikit_learns_usual_settings():
    X, y = load_iris(return_X_y=True)
    for max_features in ("sqrt", "log2", 0.5, 1.0, 3):
        forest = ForestClassifier(max_features=max_features, min_samples_leaf=2, n_jobs=1)
        assert forest.set_params(oob_score=True).fit(X, y).oob_score_ > 0.9
    with pytest.raises(ValueError, match="max_features is 'all'"):
        ForestClassifier(max_features="all").fit(X, y)


def test_a_dict_of_class_weights_helps_a_rare_class_as_balanced_does():
    y = RNG.random(6000) < 0.05
    X = RNG.normal(size=(6000, 4)) + 0.7 * y[:, None]
    plain, given, balanced = (
        ForestClassifier(class_weight=weights).fit(X[:3000], y[:3000]).predict(X[3000:])[y[3000:]]
        for weights in (None, {False: 1, True: 19}, "balanced")
    )
    assert plain.mean() < 0.3 and given.mean() > 0.6 and abs(given.mean() - balanced.mean()) < 0.08


def test_what_is_masked_is_missing():
    X = np.ma.masked_equal(np.where(RNG.random((200, 1)) < 0.5, -1, RNG.random((200, 1))), -1)
    forest = ForestClassifier().fit(X, X.mask[:, 0])
    assert list(forest.predict([[np.nan], [-1]])) == [True, False]


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_an_estimator_that_release_0_2_pickled_still_answers():
    """Its state is rebuilt here: that release kept categories and classes beside the model."""
    codes, colours = np.arange(60.0)[:, None] % 3, ["red", "green", "blue"]
    old = ForestClassifier().__getstate__()
    for added in ("min_samples_leaf", "oob_score", "n_jobs"):
        del old[added]
    old.update(_model=ForestClassifier().fit(codes, codes[:, 0] == 1)._model)
    old.update(classes_=np.array(["stop", "go"]), categories_={0: colours})
    restored = ForestClassifier.__new__(ForestClassifier)
    restored.__setstate__(old)
    restored = pickle.loads(pickle.dumps(restored))
    assert list(restored.predict(pd.DataFrame({"colour": colours}))) == ["stop", "go", "stop"]


def test_booleans_meet_numbers_and_a_wider_array_is_refused():
    flags = pd.DataFrame({"flag": RNG.random(100) < 0.5, "x": RNG.random(100)})
    for known, asked in ((flags, flags.astype(float)), (flags.astype(float), flags)):
        forest = ForestClassifier().fit(known, flags.flag)
        assert forest.score(asked, flags.flag) == 1
    with pytest.raises(ValueError, match="3 features"):
        forest.predict(np.zeros((1, 3)))


def test_declared_categories_stay_apart():
    letters = pd.DataFrame({"letter": pd.Categorical(["a", "A", "NA", None] * 20)})
    assert ForestClassifier().fit(letters, [0, 1, 2, 3] * 20).score(letters, [0, 1, 2, 3] * 20) == 1
