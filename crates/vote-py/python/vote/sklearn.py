"""vote's classifiers as scikit-learn estimators. They need the extra `sklearn`.

All take missing values as NaN, labels of any type, and DataFrames whose columns of text or of
`category` are used as categories. What is left as `None` is tuned, on the training rows alone.

>>> from sklearn.datasets import load_iris
>>> from sklearn.model_selection import cross_val_score
>>> X, y = load_iris(return_X_y=True)
>>> bool(cross_val_score(ForestClassifier(), X, y).mean() > 0.9)
True
"""

from __future__ import annotations

import json
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from . import _native
from ._inputs import native_rows

__all__ = ["TVBC1", "TVBC2", "ForestClassifier", "TensorMetricClassifier"]

_AS_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Model:
    """A native model that pickles."""

    def __init__(self, native: _native.Model) -> None:
        self.native = native

    def __getstate__(self) -> bytes:
        return self.native.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        self.native = _native.Model.from_bytes(saved)


class _Classifier(ClassifierMixin, BaseEstimator):
    random_state: int | np.random.RandomState | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Trains on the rows `X`, whose labels are `y`."""
        return self._fit(X, y, None)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the share of the vote of each of `classes_`."""
        check_is_fitted(self)
        rows = validate_data(self, _coded(X, self.categories_), reset=False, **_AS_NUMBERS)
        shares = np.frombuffer(self._model.native.probabilities(native_rows(rows)), np.float32)
        votes = shares.reshape(len(rows), -1).astype(np.float64)
        votes /= votes.sum(axis=1, keepdims=True)
        return votes

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row."""
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def _settings(self) -> dict[str, object]:
        raise NotImplementedError

    def _fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Self:
        categories = _categories(X)
        rows, y = validate_data(self, _coded(X, categories), y, **_AS_NUMBERS)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("there must be two classes to tell apart, but there is one class")
        weights = None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, rows, dtype=np.float64).tobytes()
        counts = [len(categories.get(column, ())) for column in range(rows.shape[1])]
        settings = {"seed": self._seed(), **self._settings()}
        coded_labels = labels.astype(np.uint32).tobytes()
        native = _native.Model.fit(native_rows(rows), coded_labels, weights, counts, settings)
        self._model = _Model(native)
        self.classes_: NDArray[Any] = classes
        #: For each column of categories, by its position, those that it had.
        self.categories_: dict[int, list[object]] = categories
        #: The model's size, and the settings that were tuned.
        self.facts_: dict[str, Any] = json.loads(native.facts())
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class ForestClassifier(_Classifier):
    """A random forest of `n_estimators` trees, fully grown by default.

    `max_features` is how many columns are tried at a split; by default their square root.
    `class_weight` is `"balanced"`, to let every class count the same, or a dict from labels.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_split: int | None = None,
        max_features: int | None = None,
        class_weight: str | dict[Any, float] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.max_features = max_features
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains on the rows `X`, whose labels are `y`. Each counts by its `sample_weight`."""
        if self.class_weight not in (None, "balanced"):
            by_class = compute_sample_weight(self.class_weight, y)
            sample_weight = by_class if sample_weight is None else by_class * sample_weight
        return self._fit(X, y, sample_weight)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """How much each column matters, as `vote info` gives it."""
        check_is_fitted(self)
        return np.array(self._model.native.importances(), np.float64)

    def _settings(self) -> dict[str, object]:
        return {
            "method": "forest",
            "trees": self.n_estimators,
            "max_depth": self.max_depth,
            "min_pool": self.min_samples_split,
            "features": self.max_features,
            "balanced": self.class_weight == "balanced",
        }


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

    def _settings(self) -> dict[str, object]:
        return {"method": "tvbc1", "sigma": self.sigma}


class TVBC2(_VotingClassifier):
    """Alignment with each class's tangents. `sigma` is as for `TVBC1`."""

    def _settings(self) -> dict[str, object]:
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

    def _settings(self) -> dict[str, object]:
        return {"method": "tensor-metric", "k": self.n_neighbors, "sigma": self.sigma}


def _categories(X: Any) -> dict[int, list[object]]:
    if not hasattr(X, "iloc") or X.ndim != 2:
        return {}
    from pandas.api.types import is_numeric_dtype

    columns = (X.iloc[:, position].infer_objects() for position in range(X.shape[1]))
    return {
        position: list(column.dropna().unique())
        for position, column in enumerate(columns)
        if column.dtype.kind == "O" and not is_numeric_dtype(column)
    }


def _coded(X: Any, categories: dict[int, list[object]]) -> Any:
    """`X` with its categories as numbers. An unseen one counts as missing."""
    if not categories:
        return X
    import pandas as pd

    frame = pd.DataFrame(X).copy()
    for position, known in categories.items():
        if position < frame.shape[1]:
            codes = pd.Index(known, dtype=object).get_indexer(
                frame.iloc[:, position].astype(object)
            )
            frame.isetitem(position, np.where(codes < 0, np.nan, codes))
    return frame
