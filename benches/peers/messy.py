"""Tables with text and gaps: probabilities and regression, with everything at its defaults.

A time is that of training and answering, from reading the CSV on, summed over the splits.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split

import stand_ins
from bench import CORES, Bench, Row, Run, percent, timed

SPLITS = 3
# Or one certain and wrong answer would decide a table's log loss.
LEAST_PROBABILITY = 0.001
Quality = dict[str, float]


@dataclass
class Split:
    """Two files of rows as they were published, with the label last."""

    known: Path
    unseen: Path
    truth: Any


def write_splits(bench: Bench, path: Path, regress: bool) -> Iterator[Split]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    # Numbered classes are spelled alike by every side.
    if not regress:
        table[table.columns[-1]] = pd.factorize(table.iloc[:, -1].str.strip())[0]
    for seed in range(SPLITS):
        known, unseen = (bench.scratch / f"{name}{seed}.csv" for name in ("known", "unseen"))
        strata = None if regress else table.iloc[:, -1]
        parts = train_test_split(table, test_size=0.3, random_state=seed, stratify=strata)
        parts[0].to_csv(known, index=False)
        parts[1].to_csv(unseen, index=False)
        yield Split(known, unseen, parts[1].iloc[:, -1].to_numpy(float if regress else int))


def vote(bench: Bench, regress: bool, split: Split) -> Any:
    model, threads = bench.scratch / "m.vote", ("--threads", CORES)
    goal, wanted = (["--regress"], []) if regress else (["--categorical"], ["--proba"])
    if not regress:
        goal.append(pd.read_csv(split.known, nrows=0).columns[-1])
    bench.vote("train", split.known, "-o", model, *goal, *threads)
    answers = pd.read_csv(
        io.StringIO(bench.vote("predict", model, split.unseen, *wanted, *threads))
    )
    if regress:
        return answers["prediction"].to_numpy()
    return answers[[f"p_{label}" for label in range(answers.shape[1] - 1)]].to_numpy()


def is_identifier(column: pd.Series) -> bool:
    """Names, or row numbers, of which training holds most."""
    if not column.is_unique or pd.api.types.is_float_dtype(column):
        return False
    return not pd.api.types.is_integer_dtype(column) or np.ptp(column) < 2 * len(column)


def read_coded(split: Split) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, list[str]]:
    """The known rows, their labels, the unseen rows, and which columns are numbered categories."""
    known, unseen = (pd.read_csv(path, na_values=[" "]) for path in (split.known, split.unseen))
    kept = [name for name in known.columns[:-1] if not is_identifier(known[name])]
    # LightGBM refuses some characters in names.
    rows = pd.concat([known[kept], unseen[kept]]).set_axis(range(len(kept)), axis=1).add_prefix("x")
    categories = list(rows.select_dtypes(exclude="number"))
    for name in categories:
        rows[name] = pd.factorize(rows[name], sort=True, use_na_sentinel=False)[0]
    return rows.iloc[: len(known)], known.iloc[:, -1], rows.iloc[len(known) :], categories


def peer(name: str, regress: bool, split: Split) -> Any:
    known, labels, unseen, categories = read_coded(split)
    model: Any
    if name == "LightGBM":
        model = (LGBMRegressor if regress else LGBMClassifier)(n_jobs=CORES, verbose=-1)
        model.fit(known, labels, categorical_feature=categories)
    elif name == "CatBoost":
        kind = CatBoostRegressor if regress else CatBoostClassifier
        model = kind(thread_count=CORES, verbose=False, allow_writing_files=False)
        model.fit(known, labels, cat_features=categories)
    else:
        kind = RandomForestRegressor if regress else RandomForestClassifier
        model = kind(n_jobs=CORES, random_state=0).fit(known, labels)
    return model.predict(unseen) if regress else model.predict_proba(unseen)


def judge_probabilities(truth: Any, shares: Any) -> Quality:
    own = shares[np.arange(len(truth)), truth]
    areas = [metrics.roc_auc_score(truth == label, shares[:, label]) for label in np.unique(truth)]
    return {
        "log loss": float(-np.log(np.maximum(own, LEAST_PROBABILITY)).mean()),
        "AUC, %": 100 * float(np.mean(areas)),
        "right, %": percent(shares.argmax(1) == truth),
    }


def judge_estimates(truth: Any, estimates: Any) -> Quality:
    return {"R2": float(metrics.r2_score(truth, estimates))}


def combined(runs: list[Run]) -> Run:
    """The total time, and the mean quality."""
    means = {name: float(np.mean([run.quality[name] for run in runs])) for name in runs[0].quality}
    return Run(sum(run.seconds for run in runs), means)


def compare(bench: Bench, job: str, folder: Path, regress: bool) -> Iterator[Row]:
    judge = judge_estimates if regress else judge_probabilities

    def run(answer: Callable[[Split], Any], split: Split) -> Run:
        answers, seconds = timed(answer, 1, split)
        return Run(seconds, judge(split.truth, answers))

    ours: list[Run] = []
    theirs: dict[str, list[Run]] = {"LightGBM": [], "CatBoost": [], "scikit-learn": []}
    for path in sorted(folder.glob("*.csv")):
        splits = list(write_splits(bench, path, regress))
        ours.append(combined([run(partial(vote, bench, regress), split) for split in splits]))
        for name, runs in theirs.items():
            runs.append(combined([run(partial(peer, name, regress), split) for split in splits]))
            yield Row(f"{job}, {path.stem}", name, ours[-1], runs[-1])
    if len(ours) > 1:
        for name, runs in theirs.items():
            yield Row(f"{job}, {len(ours)} tables", name, combined(ours), combined(runs))


def compare_probabilities(bench: Bench) -> Iterator[Row]:
    folder = bench.folder("messy/classify", stand_ins.messy_classes)
    return compare(bench, "probabilities", folder, regress=False)


def compare_regression(bench: Bench) -> Iterator[Row]:
    folder = bench.folder("messy/regress", stand_ins.messy_measurements)
    return compare(bench, "regression", folder, regress=True)
