"""The forest beside oneDAL, Yggdrasil and scikit-learn: training, prediction, size and accuracy.

usage: forests.py VOTE TIMED [TABLE...]

VOTE and TIMED are the programs. Each TABLE is a CSV with its label in `class`; a generated one of
100,000 x 50 is added. Everything runs on all cores. Training times include reading the CSV.
"""

import json
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import ydf
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearnex.ensemble import RandomForestClassifier as OneDal

from timing import timed

RUNS = 3
PREDICTED_ROWS = 50_000


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"class": str})


def features(table: pd.DataFrame) -> Any:
    return np.ascontiguousarray(table.drop(columns="class"), "f4")


def compare(vote: str, timed_program: str, table: pd.DataFrame, folder: Path) -> None:
    known, unseen = train_test_split(table, test_size=0.2, random_state=0)
    unseen = unseen.iloc[np.arange(PREDICTED_ROWS) % len(unseen)]
    train, test, model = (folder / name for name in ("train.csv", "test.csv", "model.vote"))
    known.to_csv(train, index=False)
    unseen.to_csv(test, index=False)
    rows, classes = features(unseen), np.unique(known["class"])

    def report(name: str, training: float, predicting: float, labels: Any, size: str) -> None:
        accuracy = 100 * np.mean(np.asarray(labels) == np.asarray(unseen["class"]))
        times = f"train {training:6.3f} s, predict {1e3 * predicting:6.1f} ms"
        print(f"  {name:<13}{times}, {accuracy:6.2f}% right{size}", flush=True)

    command = [vote, "train", str(train), "--label", "class", "-o", str(model)]
    _, training = timed(lambda: subprocess.check_output(command), RUNS)
    ours = json.loads(subprocess.check_output([timed_program, "predict", model, test, str(RUNS)]))
    size = f", {model.stat().st_size / 1e6:.2f} MB"
    report("vote", training, ours["seconds"], ours["labels"], size)

    def run_estimator(name: str, kind: Any, runs: int) -> None:
        def fit() -> Any:
            known = read(train)
            codes = pd.Categorical(known["class"], classes).codes
            return kind(100, n_jobs=-1).fit(features(known), codes)

        forest, training = timed(fit, runs)
        codes, predicting = timed(lambda: forest.predict(rows), RUNS)
        size = f", {len(pickle.dumps(forest)) / 1e6:.2f} MB"
        report(name, training, predicting, classes[codes.astype(int)], size)

    run_estimator("oneDAL", OneDal, RUNS)
    run_estimator("scikit-learn", RandomForestClassifier, 1)

    learner = ydf.RandomForestLearner(label="class", num_trees=100, max_depth=-1, min_examples=1)
    forest, training = timed(lambda: learner.train(read(train), verbose=0), 1)
    columns = {name: unseen[name].to_numpy("f4") for name in unseen.columns.drop("class")}
    labels, predicting = timed(lambda: forest.predict_class(columns), RUNS)
    report("Yggdrasil", training, predicting, labels, "")


if __name__ == "__main__":
    warnings.filterwarnings("ignore")
    tables = {Path(path).stem: read(Path(path)) for path in sys.argv[3:]}
    x, y = make_classification(100_000, 50, n_informative=20, random_state=0)
    tables["100,000 x 50"] = pd.DataFrame(x.round(5)).add_prefix("x")
    tables["100,000 x 50"]["class"] = y.astype(str)
    with tempfile.TemporaryDirectory() as scratch:
        for table_name, whole in tables.items():
            print(f"{table_name}: 100 trees, predicting {PREDICTED_ROWS} rows")
            compare(sys.argv[1], sys.argv[2], whole, Path(scratch))
