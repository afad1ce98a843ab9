"""Segments and heaps of round things in labelled photos, beside OpenCV's defaults."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import stand_ins
from bench import Bench, Floats, Row, Run, gray, timed

RUNS = 5
# A segment lies on a true one within these pixels and degrees, and must cover this share of it.
NEAR, ALIGNED, COVERED = 1, 5, 0.75
# York Urban counts pixels from 1, but its labels lie a little short. Each side gets its best.
ORIGINS = (0.5, 0.75, 1)


def edge_drawing(path: Path) -> Any:
    detector = cv2.ximgproc.createEdgeDrawing()
    detector.detectEdges(gray(path))
    return detector


def edlines(path: Path) -> Any:
    return edge_drawing(path).detectLines()


def lsd(path: Path) -> Any:
    return cv2.createLineSegmentDetector().detect(gray(path))[0]


def edcircles(path: Path) -> Floats:
    """Rows of x, y, and the major and minor radius. It finds circles and ellipses together."""
    found = edge_drawing(path).detectEllipses()
    rows = np.reshape([] if found is None else found, (-1, 6))
    radii = rows[:, 2:3] + rows[:, 3:5]
    return np.asarray(np.c_[rows[:, :2], radii.max(1), radii.min(1)])


def precision_and_recall(found: Floats, truth: Floats) -> tuple[float, float]:
    """By length, after Cho, Yuille and Lee (2018). Ends are complex numbers, two a row."""
    right = recalled = 0.0
    for start, end in truth:
        length = abs(end - start)
        seen = (found - start) * length / (end - start)
        span = seen[:, 1] - seen[:, 0]
        is_aligned = abs(span.real) >= np.cos(np.radians(ALIGNED)) * abs(span)
        pieces = np.sort(seen[is_aligned & (abs(seen.imag.mean(1)) <= NEAR)].real.clip(0, length))
        low, high = pieces[pieces[:, 0].argsort()].T
        reached = np.maximum.accumulate(np.r_[0, high])[:-1]
        covered = (high - np.maximum(low, reached)).clip(0).sum()
        if covered >= COVERED * length:
            right, recalled = right + (high - low).sum(), recalled + covered
    return right / abs(np.diff(found)).sum(), recalled / abs(np.diff(truth)).sum()


def compare_segments(bench: Bench) -> Iterator[Row]:
    paths = sorted(bench.folder("field/york", stand_ins.facades).glob("*.jpg"))

    def ends(rows: Any) -> Any:
        return np.reshape(rows, (-1, 2, 2)) @ [1, 1j]

    truth = [ends(np.loadtxt(path.with_suffix(".txt"))) for path in paths]

    def judged(answers: list[Any], seconds: float) -> Run:
        def f(origin: float) -> float:
            found = (ends(answer) + origin * (1 + 1j) for answer in answers)
            precision, recall = np.mean(list(map(precision_and_recall, found, truth)), axis=0)
            return float(200 * precision * recall / (precision + recall))

        return Run(seconds, {"F, %": max(map(f, ORIGINS))})

    lines, seconds = timed(bench.vote_json, RUNS, "hough", "segments", *paths, "--threads", 1)
    ours = judged([[segment["ends"] for segment in line["segments"]] for line in lines], seconds)
    for name, peer in ("EDLines", edlines), ("LSD", lsd):
        theirs = judged(*timed(lambda find: list(map(find, paths)), RUNS, peer))
        yield Row(f"segments in {len(paths)} photos", name, ours, theirs, 1)


def centers_f(found: Any, truth: Floats, reach: float) -> float:
    """Centres and dots are paired one to one, the nearest first."""
    gaps = np.linalg.norm(np.reshape(found, (-1, 1, 2)) - truth, axis=2)
    used, claimed = set(), set()
    for center, dot in sorted(np.argwhere(gaps <= reach).tolist(), key=lambda pair: gaps[*pair]):
        if center not in used and dot not in claimed:
            used.add(center)
            claimed.add(dot)
    return 200 * len(used) / sum(gaps.shape)


def compare_counting(bench: Bench) -> Iterator[Row]:
    """A thing is found within half of the usual distance between dots. Nobody is told the size."""
    for path in sorted(bench.folder("field/counting", stand_ins.heaps).glob("*.png")):
        truth = np.loadtxt(path.with_suffix(".txt"))
        reach = np.median(np.sort(np.linalg.norm(truth[:, None] - truth, axis=2))[:, 1]) / 2
        rows, seconds = timed(edcircles, RUNS, path)
        theirs = Run(seconds, {"F, %": centers_f(rows[:, :2], truth, reach)})
        for kind in "circles", "ellipses":
            (line,), seconds = timed(bench.vote_json, RUNS, "hough", kind, path, "--threads", 1)
            centers = [shape["center"] for shape in line[kind]]
            ours = Run(seconds, {"F, %": centers_f(centers, truth, reach)})
            yield Row(f"{path.stem}, as {kind}", "EDCircles", ours, theirs, 1)
