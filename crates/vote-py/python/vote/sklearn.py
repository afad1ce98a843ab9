"""vote's classifiers and its regressor as scikit-learn estimators. They need the extra `sklearn`.

All take missing values as NaN, and labels of any type. A DataFrame's columns are read as the
program reads a table's. What is left as `None` is tuned, on the training rows alone.

>>> from sklearn.datasets import load_iris
>>> from sklearn.model_selection import cross_val_score
>>> X, y = load_iris(return_X_y=True)
>>> bool(cross_val_score(ForestClassifier(), X, y).mean() > 0.9)
True
"""

from __future__ import annotations

import json
import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from . import _native
from ._estimator import Estimator
from ._estimator import _Model as _Model
from ._inputs import Path

__all__ = [
    "TVBC1",
    "TVBC2",
    "ForestClassifier",
    "ForestRegressor",
    "TensorMetricClassifier",
    "load",
]


class _Classifier(ClassifierMixin, Estimator):
    classes_: NDArray[Any]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Trains on the rows `X`, whose labels are `y`."""
        self._fit(X, y, None)
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        shares = self._answer(X).reshape(-1, len(self.classes_))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row."""
        winners = self._answer(X).reshape(-1, len(self.classes_)).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def _labels(self, y: ArrayLike) -> tuple[list[str], NDArray[Any]]:
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("there must be two classes to tell apart, but there is one class")
        self.classes_ = classes
        return [str(name) for name in classes], labels.astype(np.uint32)


class _Forest(Estimator):
    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float = 1,
        max_features: float | str | None = None,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """How much each column matters, as `vote info` gives it; 0 for one that was left out."""
        about = self._about()
        shares = dict(zip(about["columns"], about["importances"], strict=True))
        names = getattr(self, "_columns", [])
        if not set(names) >= set(shares):
            return np.array(about["importances"], np.float64)
        return np.array([shares.get(name, 0.0) for name in names], np.float64)

    @property
    def oob_score_(self) -> float:
        """The accuracy, or R2, of each row's answer from the trees that never saw it."""
        facts = self._about()["facts"]
        score = facts.get("out_of_bag_accuracy", facts.get("out_of_bag_r2"))
        return math.nan if score is None else float(score)

    def _settings(self, rows: int) -> dict[str, object]:
        split = self.min_samples_split
        return {
            "method": "forest",
            "trees": _count("n_estimators", self.n_estimators),
            "max_depth": None if self.max_depth is None else _count("max_depth", self.max_depth),
            "min_pool": None if split is None else _count("min_samples_split", split, rows, 2),
            "min_leaf": _count("min_samples_leaf", self.min_samples_leaf, rows),
            "features": _features(self.max_features),
        }


class ForestClassifier(_Forest, _Classifier):
    """A random forest of `n_estimators` trees, whose probabilities are calibrated out of bag.

    `max_features` is how many columns are tried at a split: a number, a share, `"log2"` or, by
    default, `"sqrt"`. `class_weight` is `"balanced"`, to let every class count the same, or a dict
    from labels. `oob_score_` is there whatever `oob_score` is.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float = 1,
        max_features: float | str | None = None,
        class_weight: str | dict[Any, float] | None = None,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(
            n_estimators,
            max_depth=max_depth,
            min_samples_split=min_samples_split,
            min_samples_leaf=min_samples_leaf,
            max_features=max_features,
            oob_score=oob_score,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains on the rows `X`, whose labels are `y`. Each counts by its `sample_weight`."""
        if self.class_weight is not None and not self._is_balanced():
            by_class = compute_sample_weight(self.class_weight, y)
            sample_weight = by_class if sample_weight is None else by_class * sample_weight
        self._fit(X, y, sample_weight)
        return self

    def _is_balanced(self) -> bool:
        return self.class_weight in ("balanced", "balanced_subsample")

    def _settings(self, rows: int) -> dict[str, object]:
        return {**super()._settings(rows), "balanced": self._is_balanced()}


class ForestRegressor(RegressorMixin, _Forest):
    """A forest of `n_estimators` trees and, if that helps, half as many more on its errors.

    The settings are those of `ForestClassifier`, but a split tries a third of the columns.

    >>> X = np.random.default_rng(0).random((500, 2))
    >>> low, high = ForestRegressor().fit(X, X.sum(axis=1)).predict_interval([[0.5, 0.5]])[0]
    >>> bool(0.9 < low < 1 < high < 1.1)
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains on the rows `X`, which measure `y`. Each counts by its `sample_weight`."""
        self._fit(X, y, sample_weight)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """The measurement for each row."""
        return self._answer(X)

    def predict_interval(self, X: ArrayLike, share: float = 0.9) -> NDArray[np.float64]:
        """For each row, a low and a high bound that hold about the `share` of new values."""
        estimates = self._answer(X).tobytes()
        bounds = self._model.native.intervals(estimates, share)
        return np.frombuffer(bounds, np.float64).reshape(-1, 2)

    def _labels(self, y: ArrayLike) -> tuple[list[str], NDArray[Any]]:
        return [], np.asarray(y, np.float64)


class _VotingClassifier(_Classifier):
    def __init__(
        self, sigma: float | None = None, *, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        self.sigma = sigma
        self.random_state = random_state


class TVBC1(_VotingClassifier):
    """Local planes through the midpoints between classes.

    `sigma` is the scale of voting, as a multiple of the median distance between rows.
    """

    def _settings(self, rows: int) -> dict[str, object]:
        return {"method": "tvbc1", "sigma": self.sigma}


class TVBC2(_VotingClassifier):
    """Alignment with each class's tangents. `sigma` is as for `TVBC1`."""

    def _settings(self, rows: int) -> dict[str, object]:
        return {"method": "tvbc2", "sigma": self.sigma}


class TensorMetricClassifier(_Classifier):
    """`n_neighbors` neighbours, under metrics that each class votes for."""

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        sigma: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.random_state = random_state

    def _settings(self, rows: int) -> dict[str, object]:
        return {"method": "tensor-metric", "k": self.n_neighbors, "sigma": self.sigma}


def load(path: Path) -> Estimator:
    """Opens a model that `vote train` or an estimator's `save` wrote, as a fitted estimator.

    It finds a DataFrame's columns by their names. Labels that are all numbers come back as numbers.
    """
    native = _native.Model.open(path)
    about = json.loads(native.about())
    kinds: dict[str, type[_Classifier]] = {
        "forest": ForestClassifier,
        "tree": ForestClassifier,
        "tvbc1": TVBC1,
        "tvbc2": TVBC2,
    }
    estimator: Estimator = ForestRegressor()
    if about["classes"]:
        estimator = kinds.get(about["method"], TensorMetricClassifier)()
        estimator.classes_ = _as_labels(about["classes"])
    estimator.n_features_in_ = len(about["columns"])
    estimator.feature_names_in_ = np.array(about["columns"], object)
    estimator._adopt(native, reads_tables=True)
    return estimator


def _as_labels(names: list[str]) -> NDArray[Any]:
    """Only what is spelled as Python would spell it is converted, so `007` stays a code."""
    for kind in (int, float, lambda name: name == "True"):
        try:
            values = [kind(name) for name in names]
        except ValueError:
            continue
        if [str(value) for value in values] == names:
            return np.array(values)
    return np.array(names, object)


def _count(name: str, value: Any, rows: int | None = None, least: int = 1) -> int:
    """With a number of `rows`, the value may also be a share of those."""
    if isinstance(value, Integral) and int(value) >= least:
        return int(value)
    if rows is not None and isinstance(value, Real) and not isinstance(value, Integral):
        if 0 < float(value) <= 1:
            return max(least, math.ceil(float(value) * rows))
    shares = "" if rows is None else ", or a share of the rows"
    raise ValueError(f"{name} is {value!r}, but must be a whole number from {least}{shares}")


def _features(value: Any) -> object:
    is_count = isinstance(value, Integral) and int(value) >= 1
    is_share = isinstance(value, Real) and 0 < float(value) <= 1
    if not (value in (None, "sqrt", "log2") or is_count or is_share):
        allowed = 'a whole number from 1, a share of the columns, "sqrt" or "log2"'
        raise ValueError(f"max_features is {value!r}, but must be {allowed}")
    return value
