"""Forests of 100 trees. Training includes reading the CSV, and prediction is of 50,000 rows."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import ydf
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import intel_forest
import stand_ins
from bench import CORES, Bench, Row, Run, answer_of, percent, timed

RUNS = 3
PREDICTED_ROWS = 50_000
# linfa and smartcore would take minutes on more cells than this.
MAX_SERIAL_CELLS = 300_000
# The seconds of training and of predicting, the labels given, and the bytes saved, if known.
Trial = tuple[float, float, Any, int | None]


def read_tables(bench: Bench) -> dict[str, pd.DataFrame]:
    """Each table, with its classes numbered in the last column."""
    tables = {
        path.stem: pd.read_csv(path)
        for path in sorted(bench.folder("tables", stand_ins.tables).glob("*.csv"))
    }
    for table in tables.values():
        table["class"] = pd.factorize(table.pop("class"))[0]
    return tables


def features(table: pd.DataFrame) -> Any:
    return np.ascontiguousarray(table.iloc[:, :-1], "f4")


def vote(bench: Bench, known: Path, unseen: Path, threads: int) -> Trial:
    model = known.with_suffix(".vote")
    _, training = timed(bench.vote, RUNS, "train", known, "-o", model, "--threads", threads)
    answer = answer_of(bench.timed, "predict", model, unseen, threads, RUNS)
    return training, answer["seconds"], np.array(answer["labels"], int), model.stat().st_size


def estimator(kind: Any, known: Path, unseen: pd.DataFrame, runs: int) -> Trial:
    def fit() -> Any:
        table = pd.read_csv(known)
        return kind(100, n_jobs=CORES, random_state=0).fit(features(table), table["class"])

    forest, training = timed(fit, runs)
    labels, predicting = timed(forest.predict, RUNS, features(unseen))
    return training, predicting, labels, len(pickle.dumps(forest))


def yggdrasil(known: Path, unseen: pd.DataFrame) -> Trial:
    learner = ydf.RandomForestLearner(
        "class", num_trees=100, max_depth=-1, min_examples=1, num_threads=CORES
    )
    forest, training = timed(lambda: learner.train(pd.read_csv(known), verbose=0), 1)
    columns = {name: unseen[name].to_numpy("f4") for name in unseen.columns[:-1]}
    labels, predicting = timed(forest.predict_class, RUNS, columns)
    return training, predicting, np.array(labels, int), len(forest.serialize())


def on_table(bench: Bench, name: str, table: pd.DataFrame) -> Iterator[Row]:
    rows, unseen = train_test_split(table, test_size=0.2, random_state=0)
    unseen = unseen.iloc[np.arange(PREDICTED_ROWS) % len(unseen)]
    known, asked = bench.scratch / "known.csv", bench.scratch / "unseen.csv"
    rows.to_csv(known, index=False)
    unseen.to_csv(asked, index=False)

    def runs(trial: Trial) -> tuple[Run, Run]:
        training, predicting, labels, size = trial
        right = {"right, %": percent(labels == unseen["class"])}
        return Run(training, right | ({"saved, MB": size / 1e6} if size else {})), Run(
            predicting, right
        )

    def beside(peer: str, ours: Trial, theirs: Trial, threads: int = CORES) -> Iterator[Row]:
        for job, *both in zip(("train", "predict"), runs(ours), runs(theirs), strict=True):
            yield Row(f"{job}, {name}", peer, both[0], both[1], threads)

    ours = vote(bench, known, asked, CORES)
    if intel_forest.FOREST:
        yield from beside("oneDAL", ours, estimator(intel_forest.FOREST, known, unseen, RUNS))
    yield from beside("scikit-learn", ours, estimator(RandomForestClassifier, known, unseen, 1))
    yield from beside("Yggdrasil", ours, yggdrasil(known, unseen))
    if rows.size <= MAX_SERIAL_CELLS:
        ours = vote(bench, known, asked, 1)
        for peer in ("linfa", "smartcore"):
            answer = answer_of(bench.rust_peers, peer, known, asked)
            yield from beside(
                peer, ours, (answer["training"], answer["predicting"], answer["labels"], None), 1
            )


def compare(bench: Bench) -> Iterator[Row]:
    """On the four largest tables, and a generated one."""
    tables = dict(sorted(read_tables(bench).items(), key=lambda named: -named[1].size)[:4])
    values, classes = make_classification(100_000, 50, n_informative=20, random_state=0)
    tables["100,000 x 50"] = (
        pd.DataFrame(values.round(5)).add_prefix("x").assign(**{"class": classes})
    )
    for name, table in tables.items():
        yield from on_table(bench, name, table)
