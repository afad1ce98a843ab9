"""Shapes in pictures and clouds. Each side reads its own input; each peer gets its best setting."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d
import pandas as pd

import stand_ins
from bench import Bench, Floats, Row, Run, answer_of, gray, on_all_cores, percent, timed

RUNS = 5
LINES, PLANES = 30, 6
# Each picture of circles is done this often, so that starting a program counts for little.
REPEATS = 10
# How far a point may be from its plane, in metres.
BAND = 0.02


def opencv_lines(canny: int, path: Path) -> list[tuple[float, float]]:
    """The best lines as theta and r, less the near copies that OpenCV leaves to its user."""
    shades = gray(path)
    edges = cv2.Canny(cv2.GaussianBlur(shades, (5, 5), 0), canny / 3, canny)
    found = cv2.HoughLines(edges, 1, np.pi / 360, 60)
    rho, theta = np.reshape([] if found is None else found[:2000], (-1, 2)).T
    # Each line's direction, and its foot from the middle of the picture, as complex numbers.
    normals, middle = np.exp(1j * theta), complex(*shades.shape[::-1]) / 2
    feet = normals * (rho - (middle / normals).real)
    left, lines = np.arange(len(rho)), list[tuple[float, float]]()
    while len(left) and len(lines) < LINES:
        best = left[0]
        lines.append((theta[best], -rho[best]))
        turned = abs((normals[left] / normals[best]).imag) > 0.06
        left = left[turned | (abs(((feet[left] - feet[best]) / normals[best]).real) > 10)]
    return lines


def compare_lines(bench: Bench) -> Iterator[Row]:
    root = bench.folder("sudoku", stand_ins.grids)
    truth = pd.read_csv(root / "outlines.csv", index_col=0)
    paths = [root / name for name in truth.index]

    def judged(answers: list[Any], seconds: float) -> Run:
        hits = []
        for corners, lines in zip(truth.to_numpy().reshape(-1, 4, 2), answers, strict=True):
            for side in range(4):
                ends = corners[[side - 1, side]]
                misses = (
                    abs(ends @ [np.cos(theta), np.sin(theta)] + r).max() for theta, r in lines
                )
                hits.append(min(misses, default=np.inf) <= 12)
        return Run(
            seconds,
            {
                "borders found, %": percent(hits),
                "lines a picture": sum(map(len, answers)) / len(answers),
            },
        )

    def ours(*options: object) -> list[Any]:
        answers = bench.vote_json("hough", "lines", *paths, "--max", LINES, *options)
        return [[(line["theta"], line["r"]) for line in answer["lines"]] for answer in answers]

    def best(runs: list[Run]) -> Run:
        # imageproc does not rank its lines, so its threshold has to keep them few.
        few = [run for run in runs if run.quality["lines a picture"] <= 1.5 * LINES]
        return max(few or runs, key=lambda run: run.quality["borders found, %"])

    job = f"lines in {len(paths)} pictures"
    runs = [
        judged(*timed(on_all_cores, 3, partial(opencv_lines, canny), paths))
        for canny in (15, 30, 60)
    ]
    yield Row(job, "OpenCV", judged(*timed(ours, RUNS)), best(runs))
    answers = (
        answer_of(bench.rust_peers, "lines", *setting, *paths)
        for setting in product((20, 50), (100, 140, 180))
    )
    runs = [judged(answer["lines"], answer["seconds"]) for answer in answers]
    yield Row(job, "imageproc", judged(*timed(ours, RUNS, "--threads", 1)), best(runs), 1)
    yield from compare_segments(bench)


def f1_within(reach: float, answers: list[Any], truth: list[Floats]) -> float:
    """A true row counts once, if it is the nearest to a row that was found, and within reach."""
    hits = total = 0
    for found, rows in zip(answers, truth, strict=True):
        gaps = np.linalg.norm(np.reshape(found, (-1, 1, rows.shape[1])) - rows, axis=2)
        hits += len(set(gaps.argmin(1)[gaps.min(1) <= reach]))
        total += sum(gaps.shape)
    return 200 * hits / total


def in_order(segments: Any) -> Floats:
    """Rows of x, y, x and y, which do not depend on the end that a segment was given from."""
    ends = np.reshape([] if segments is None else segments, (-1, 2, 2))
    is_backwards = (ends[:, 1] - ends[:, 0]) @ [1, 0.4] < 0
    return np.where(is_backwards[:, None, None], ends[:, ::-1], ends).reshape(-1, 4)


def draw_strokes(path: Path, random: np.random.Generator) -> Floats:
    starts = random.uniform(100, [700, 500], (25, 2))
    steps = random.uniform(30, 95, 25) * np.exp(1j * random.uniform(-0.9, 1.6, 25))
    strokes = np.c_[starts, starts + np.c_[steps.real, steps.imag]]
    sheet = np.full((600, 800), 220, np.uint8)
    for x, y, x2, y2 in (16 * strokes).round().astype(int).tolist():
        cv2.line(sheet, (x, y), (x2, y2), (40,), 2, cv2.LINE_AA, shift=4)
    cv2.imwrite(str(path), random.normal(sheet, 5).clip(0, 255).astype(np.uint8))
    return np.asarray(strokes, float)


def opencv_segments(path: Path) -> Floats:
    edges = cv2.Canny(gray(path), 100, 200)
    return in_order(cv2.HoughLinesP(edges, 1, np.pi / 180, 20, None, 25, 5))


def lsd_segments(path: Path) -> Floats:
    """LSD gives both sides of a stroke, so the second is dropped, as are the shortest."""
    found = in_order(cv2.createLineSegmentDetector().detect(gray(path))[0])
    found = found[np.linalg.norm(found[:, :2] - found[:, 2:], axis=1) > 20]
    is_second = np.tril(np.linalg.norm(found[:, None] - found, axis=2) < 10, -1).any(1)
    return np.asarray(found[~is_second])


def compare_segments(bench: Bench) -> Iterator[Row]:
    random = np.random.default_rng(0)
    paths = [bench.scratch / f"strokes-{number}.png" for number in range(40)]
    truth = [in_order(draw_strokes(path, random)) for path in paths]

    def judged(answers: list[Any], seconds: float) -> Run:
        return Run(seconds, {"F1, %": f1_within(5, answers, truth)})

    lines, seconds = timed(bench.vote_json, RUNS, "hough", "segments", *paths)
    ours = [in_order([segment["ends"] for segment in line["segments"]]) for line in lines]
    for name, peer in ("HoughLinesP", opencv_segments), ("LSD", lsd_segments):
        theirs = judged(*timed(on_all_cores, 3, peer, paths))
        yield Row(f"segments in {len(paths)} drawings", name, judged(ours, seconds), theirs)


def opencv_circles(setting: tuple[float, ...], path: Path) -> Floats:
    step, apart, edge, roundness = setting
    found = cv2.HoughCircles(
        gray(path), cv2.HOUGH_GRADIENT_ALT, step, apart, None, edge, roundness, 5
    )
    return np.reshape([] if found is None else found, (-1, 3))


def compare_circles(bench: Bench) -> Iterator[Row]:
    root = bench.folder("circles", stand_ins.discs)
    truth = {
        root / name: rows[["x", "y", "radius"]].to_numpy()
        for name, rows in pd.read_csv(root / "truth.csv").groupby("image")
    }

    def f1(answers: list[Any]) -> float:
        """A true circle counts once, if one was found within 12% of its radius."""
        hits = total = 0
        for circles, found in zip(truth.values(), answers, strict=False):
            gaps = circles[:, None] - np.reshape(found, (1, -1, 3))
            close = np.hypot(gaps[..., 0], gaps[..., 1]) + abs(gaps[..., 2]) <= (
                0.12 * circles[:, 2:]
            ).clip(3)
            hits, total = (
                hits + min(close.any(0).sum(), close.any(1).sum()),
                total + sum(close.shape),
            )
        return 200 * hits / total

    settings = product((1, 1.5), (10, 20), (100, 200, 300), (0.75, 0.85, 0.9))
    peer = partial(
        opencv_circles,
        max(
            settings, key=lambda setting: f1(on_all_cores(partial(opencv_circles, setting), truth))
        ),
    )
    paths = list(truth) * REPEATS
    theirs, peer_seconds = timed(on_all_cores, RUNS, peer, paths)
    lines, seconds = timed(bench.vote_json, RUNS, "hough", "circles", *paths)
    ours = [[(*circle["center"], circle["radius"]) for circle in line["circles"]] for line in lines]
    runs = (
        Run(seconds / REPEATS, {"F1, %": f1(ours)}),
        Run(peer_seconds / REPEATS, {"F1, %": f1(theirs)}),
    )
    yield Row(f"circles in {len(truth)} pictures", "OpenCV", *runs)


def open3d_planes(path: Path) -> list[Any]:
    cloud, planes = open3d.io.read_point_cloud(path, remove_nan_points=True), []
    for _ in range(PLANES):
        plane, inliers = cloud.segment_plane(BAND, 3, 1000)
        cloud = cloud.select_by_index(inliers, invert=True)
        planes.append(plane)
    return planes


def explained(path: Path, planes: list[Any], seconds: float) -> Run:
    points = np.asarray(open3d.io.read_point_cloud(path, remove_nan_points=True).points)
    rows = np.reshape(planes, (-1, 4))
    distances = np.c_[points, np.ones(len(points))] @ rows.T
    # A rough surface can be reported as several slices: within 8 degrees and 10 cm of each other.
    cosines = rows[:, :3] @ rows[:, :3].T
    alike = (abs(cosines) > 0.99) & (abs(rows[:, 3] - np.sign(cosines) * rows[:, 3:]) < 0.1)
    different, near = ~np.tril(alike, -1).any(1), (abs(distances) <= BAND).any(1)
    return Run(
        seconds, {"different planes": int(different.sum()), "points on them, %": percent(near)}
    )


def compare_planes(bench: Bench) -> Iterator[Row]:
    """Of the scans, those of rooms and tables: Open3D needs its band in the units of the points."""
    open3d.utility.random.seed(0)
    root = bench.folder("clouds/scans", stand_ins.scans)
    for path in sorted([*root.glob("room*.pcd"), *root.glob("table*.pcd")]):
        (line,), seconds = timed(bench.vote_json, RUNS, "hough", "planes", path, "--max", PLANES)
        ours = explained(
            path, [(*plane["normal"], plane["offset"]) for plane in line["planes"]], seconds
        )
        yield Row(
            f"planes in {path.stem[:20]}",
            "Open3D",
            ours,
            explained(path, *timed(open3d_planes, RUNS, path)),
        )
