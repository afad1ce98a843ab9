"""Accuracy over all tables, on three splits each, beside scikit-learn. Times include any tuning."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bench import CORES, Bench, Row, Run, percent, timed
from forests import features, read_tables

MAX_ROWS = 3000
# The rows of a generated table that are kept for testing.
HELD_BACK = 500
Split = list[pd.DataFrame]


def tuned(model: Any, grid: dict[str, list[Any]]) -> Any:
    steps = Pipeline([("scale", StandardScaler()), ("model", model)])
    return GridSearchCV(steps, {f"model__{name}": grid[name] for name in grid}, cv=3, n_jobs=CORES)


def tuned_knn() -> Any:
    return tuned(KNeighborsClassifier(), {"n_neighbors": [1, 3, 7, 15, 31]})


def vote(bench: Bench, method: str, split: Split) -> tuple[Any, float]:
    known, unseen, model = (bench.scratch / name for name in ("known.csv", "unseen.csv", "m.vote"))
    split[0].to_csv(known, index=False)
    split[1].to_csv(unseen, index=False)
    _, training = timed(bench.vote, 1, "train", known, "-o", model, "--method", method)
    answers, predicting = timed(bench.vote, 1, "predict", model, unseen)
    return np.array(answers.split()[1:], int), training + predicting


def scikit(model: Any, split: Split) -> tuple[Any, float]:
    return timed(
        lambda: model.fit(features(split[0]), split[0]["class"]).predict(features(split[1])), 1
    )


def compare(bench: Bench) -> Iterator[Row]:
    tables = read_tables(bench)
    splits = [
        train_test_split(
            table.sample(min(len(table), MAX_ROWS), random_state=seed),
            test_size=0.3,
            random_state=seed,
        )
        for table in tables.values()
        for seed in range(3)
    ]

    def judged(trials: list[tuple[Any, float]]) -> Run:
        right = [
            percent(trial[0] == split[1]["class"])
            for trial, split in zip(trials, splits, strict=True)
        ]
        return Run(sum(trial[1] for trial in trials), {"right, %": float(np.mean(right))})

    knn = tuned_knn()
    svm = tuned(SVC(), {"C": [1, 10, 100], "gamma": ["scale", 0.01, 0.3]})
    for method, peers in {
        "forest": {"scikit-learn": RandomForestClassifier(n_jobs=CORES, random_state=0)},
        "knn": {"scikit-learn kNN": knn},
        "tensor-metric": {"scikit-learn kNN": knn, "scikit-learn SVM": svm},
    }.items():
        ours = judged([vote(bench, method, split) for split in splits])
        for peer, model in peers.items():
            theirs = judged([scikit(model, split) for split in splits])
            yield Row(f"{method}, {len(tables)} tables", peer, ours, theirs)


def on_odd_table(
    bench: Bench, name: str, values: Any, classes: Any, methods: list[str]
) -> Iterator[Row]:
    table = pd.DataFrame(values).add_prefix("x").assign(**{"class": classes})
    split = train_test_split(table, test_size=HELD_BACK, random_state=0)

    def judged(labels: Any, seconds: float) -> Run:
        return Run(seconds, {"right, %": percent(labels == split[1]["class"])})

    theirs = judged(*scikit(tuned_knn(), split))
    for method in methods:
        ours = judged(*vote(bench, method, split))
        yield Row(f"{method}, {name}", "scikit-learn kNN", ours, theirs)


def compare_odd_tables(bench: Bench) -> Iterator[Row]:
    """Generated tables that are hard on distance methods: a wide one, and one of repeated rows."""
    values, classes = make_classification(1000 + HELD_BACK, 5000, n_informative=20, random_state=0)
    yield from on_odd_table(bench, "1,000 x 5,000", values.round(4), classes, ["tensor-metric"])

    random = np.random.default_rng(0)
    values = random.integers(0, 4, (50_000 + HELD_BACK, 2))
    classes = (random.normal(values.sum(1)) > 3).astype(int)
    methods = ["tvbc1", "tvbc2", "tensor-metric"]
    yield from on_odd_table(bench, "50,000 rows of 16 kinds", values, classes, methods)
