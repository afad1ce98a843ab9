"""What the comparisons share."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Container, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Run:
    seconds: float
    quality: dict[str, float]


@dataclass
class Row:
    job: str
    peer: str
    vote: Run
    # None where only vote is measured.
    theirs: Run | None
    threads: int = CORES


@dataclass
class Answered:
    """What a photo shows, and the names that it got, best first."""

    ids: list[str]
    also_visible: list[str]
    named: list[str]


@dataclass
class Bench:
    program: Path
    timed: Path
    tally: Path
    rust_peers: Path
    data: Path | None
    scratch: Path

    def vote(self, *arguments: object) -> str:
        return output_of(self.program, *arguments, "--quiet")

    def vote_json(self, *arguments: object) -> list[Any]:
        return [json.loads(line) for line in self.vote(*arguments, "--json").splitlines()]

    def scored(self, photos: Iterable[Answered], indexed: Container[str]) -> Any:
        """The shares and counts, by the code of `vote test`."""

        def line(photo: Answered) -> str:
            absent = [name for name in photo.ids + photo.also_visible if name not in indexed]
            return json.dumps(asdict(photo) | {"absent": absent})

        lines = "\n".join(map(line, photos))
        return json.loads(subprocess.check_output([self.tally], input=lines, encoding="utf-8"))

    def folder(self, name: str, make_stand_in: Callable[[Path], None]) -> Path:
        """The real data of this name if it was given, or else a stand-in laid out like it."""
        if self.data and (self.data / name).is_dir():
            return self.data / name
        if not (self.scratch / name).exists():
            print(f"({name}: a stand-in, made from bundled or generated data)")
            (self.scratch / name).mkdir(parents=True)
            make_stand_in(self.scratch / name)
        return self.scratch / name


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], encoding="utf-8")


def answer_of(*command: object) -> Any:
    return json.loads(output_of(*command))


def timed(work: Callable[..., Result], runs: int, *arguments: object) -> tuple[Result, float]:
    """The last result of `work`, and its median wall time."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work(*arguments)
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def on_all_cores(work: Callable[[Path], Result], paths: Iterable[Path]) -> list[Result]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, paths))


def gray(path: Path) -> NDArray[np.uint8]:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), np.uint8)


def percent(hits: Any) -> float:
    return 100 * float(np.mean(hits))
