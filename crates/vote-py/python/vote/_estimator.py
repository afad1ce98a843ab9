"""What all the estimators share: the native model, and passing it arrays and frames."""

from __future__ import annotations

import json
import os
import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from . import _native
from ._frames import (
    NativeInputs,
    Target,
    categorical_columns,
    has_text_names,
    is_frame,
    native_frame,
    unnamed_frame,
)
from ._inputs import Path, native_rows, unmasked

_AS_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Model:
    """A native model that pickles."""

    def __init__(self, native: _native.Model) -> None:
        self.native = native

    def __getstate__(self) -> bytes:
        return self.native.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        self.native = _native.Model.from_bytes(saved)


class Estimator(BaseEstimator):
    random_state: int | np.random.RandomState | None

    def save(self, path: Path) -> None:
        """Writes a `.vote` file, for the program or for `vote.sklearn.load`."""
        check_is_fitted(self)
        self._model.native.save(path)

    def _settings(self, rows: int) -> dict[str, object]:
        raise NotImplementedError

    def _labels(self, y: ArrayLike) -> tuple[list[str], NDArray[Any]]:
        """The names of the classes, if there are any, and each row's label."""
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> None:
        inputs: NativeInputs
        label, categorical = str(getattr(y, "name", None) or "label"), []
        if is_frame(X):
            y = validate_data(self, y=y)
            check_consistent_length(X, y)
            inputs, categorical = native_frame(X), categorical_columns(X)
            columns = [name for name, _ in inputs]
            self.n_features_in_ = len(columns)
            self._columns = columns
            self.__dict__.pop("feature_names_in_", None)
            if has_text_names(X):
                self.feature_names_in_ = np.array(columns, object)
            while label in columns:
                label += "_"
        else:
            X, y = validate_data(self, unmasked(X), y, **_AS_NUMBERS)
            inputs = native_rows(X)
            self._columns = []
        classes, labels = self._labels(y)
        weights = None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, labels, dtype=np.float64).tobytes()
        target = Target(label, classes, labels.tobytes(), weights)
        settings = {"seed": self._seed(), **self._settings(len(labels))}
        native, remarks = _native.Model.fit(inputs, categorical, target, settings, self._threads())
        self._adopt(native, reads_tables=is_frame(X))
        _warn(remarks)

    def _adopt(self, native: _native.Model, reads_tables: bool) -> None:
        self._model = _Model(native)
        self._reads_tables = reads_tables
        #: The model's size, and the settings that were tuned.
        self.facts_: dict[str, Any] = self._about()["facts"]

    def _about(self) -> dict[str, Any]:
        check_is_fitted(self)
        return dict(json.loads(self._model.native.about()))

    def _answer(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        inputs: NativeInputs
        if self._reads_tables:
            inputs = native_frame(X) if is_frame(X) else unnamed_frame(unmasked(X))
            if not is_frame(X) and len(inputs) != self.n_features_in_:
                raise ValueError(f"X has {len(inputs)} features, not {self.n_features_in_}")
        else:
            inputs = native_rows(validate_data(self, unmasked(X), reset=False, **_AS_NUMBERS))
        answers, remarks = self._model.native.answer(inputs, self._threads())
        _warn(remarks)
        return np.frombuffer(answers, np.float64)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _threads(self) -> int | None:
        jobs = getattr(self, "n_jobs", None)
        if jobs is None or jobs == -1:
            return None
        if not isinstance(jobs, Integral) or jobs == 0:
            raise ValueError(f"n_jobs is {jobs!r}, but must be None or a whole number other than 0")
        return int(jobs) if int(jobs) > 0 else max(1, (os.cpu_count() or 1) + 1 + int(jobs))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Release 0.2.0 kept the names of classes and categories beside the model, and not in it.
        categories = state.pop("categories_", None)
        if categories is not None:
            names = {column: [str(name) for name in own] for column, own in categories.items()}
            classes = [str(name) for name in state["classes_"]]
            state["_model"] = _Model(state["_model"].native.named(classes, names))
            state["_reads_tables"] = bool(names)
        super().__setstate__({**type(self)().get_params(), **state})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _warn(remarks: list[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=4)
