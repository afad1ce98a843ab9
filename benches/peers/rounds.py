"""Colonies, cells and ellipses. Each side reads its own input; OpenCV gets its best setting,
but EDCircles its default.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

import stand_ins
from bench import Bench, Floats, Row, Run, gray, on_all_cores, percent, timed
from field import edcircles
from shapes import f1_within

RUNS = 3
Setting = tuple[Any, ...]
# In pixels. A larger circle on a plate is the dish.
MAX_COLONY_RADIUS = 40
# In pixels; both sides are told.
CELL_RADII = (35, 65)
# The minor radius of an ellipse, as a share of the major.
SQUEEZE = 0.6


def at_best_setting(
    peer: Callable[[Setting, Path], Any],
    settings: Iterable[Setting],
    paths: list[Path],
    merit: Callable[[list[Any]], float],
) -> tuple[list[Any], float]:
    """The peer's answers and time, with the setting that does best on these very pictures."""
    best = max(settings, key=lambda setting: merit(on_all_cores(partial(peer, setting), paths)))
    return timed(on_all_cores, RUNS, partial(peer, best), paths)


def opencv_blob_count(setting: Setting, path: Path) -> int:
    params = cv2.SimpleBlobDetector.Params()
    params.minArea, params.minDistBetweenBlobs, params.minConvexity = setting
    return len(cv2.SimpleBlobDetector.create(params).detect(gray(path)))


def compare_colonies(bench: Bench) -> Iterator[Row]:
    root = bench.folder("rounds/colonies", stand_ins.plates)
    truth = pd.read_csv(root / "truth.csv", index_col="image")["count"]
    paths = [root / name for name in truth.index]

    def error(counts: list[int]) -> float:
        return percent(abs(counts / truth - 1))

    def judged(counts: list[int], seconds: float) -> Run:
        return Run(seconds, {"error in the count, %": error(counts)})

    lines, seconds = timed(bench.vote_json, RUNS, "hough", "circles", *paths)
    ours = [
        sum(circle["radius"] < MAX_COLONY_RADIUS for circle in line["circles"]) for line in lines
    ]
    settings = product((8, 15, 25), (4, 10), (0.6, 0.8, 0.95))
    theirs = at_best_setting(opencv_blob_count, settings, paths, lambda counts: -error(counts))
    yield Row(
        f"colonies on {len(paths)} plates", "OpenCV blobs", judged(ours, seconds), judged(*theirs)
    )


def opencv_cells(setting: Setting, path: Path) -> Floats:
    blur, edge, votes = setting
    smooth = cv2.GaussianBlur(gray(path), (0, 0), blur)
    apart = sum(CELL_RADII) / 2
    found = cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT, 1, apart, None, edge, votes, *CELL_RADII)
    return np.reshape([] if found is None else found, (-1, 3))[:, :2]


def compare_cells(bench: Bench) -> Iterator[Row]:
    root = bench.folder("rounds/cells", stand_ins.smears)
    names, tables = zip(*pd.read_csv(root / "truth.csv").groupby("image"), strict=True)
    paths = [root / name for name in names]
    f1 = partial(f1_within, 25, truth=[table[["x", "y"]].to_numpy() for table in tables])

    settings = product((2, 3), (15, 25), (13, 16, 20, 25))
    centers, seconds = at_best_setting(opencv_cells, settings, paths, f1)
    theirs = Run(seconds, {"F1, %": f1(centers)})
    radii = ",".join(map(str, CELL_RADII))
    for job, options in ("given the radius", ["--radius", radii]), ("only OpenCV told", []):
        lines, seconds = timed(bench.vote_json, RUNS, "hough", "circles", *paths, *options)
        centers = [[circle["center"] for circle in line["circles"]] for line in lines]
        ours = Run(seconds, {"F1, %": f1(centers)})
        yield Row(f"cells in {len(paths)} smears, {job}", "OpenCV", ours, theirs)


def squeeze(source: Path, circles: pd.DataFrame, angle: float, path: Path) -> Floats:
    """Writes a slanted view. Returns its ellipses: x, y, and the major and minor radius."""
    picture = np.asarray(cv2.imread(str(source)))
    size = np.array(picture.shape[1::-1])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn @ np.diag([1, SQUEEZE]) @ turn.T
    frame = np.ceil(abs(linear) @ size).astype(int)
    pose = np.c_[linear, (frame - linear @ size) / 2]
    view = cv2.warpAffine(picture, pose, frame.tolist(), borderMode=cv2.BORDER_REPLICATE)
    cv2.imwrite(str(path), view)
    centers = circles[["x", "y"]].to_numpy() @ linear.T + pose[:, 2]
    return np.asarray(np.c_[centers, circles["radius"], SQUEEZE * circles["radius"]])


def compare_ellipses(bench: Bench) -> Iterator[Row]:
    """The pictures of circles, each squeezed in four directions."""
    root, paths, truth = bench.folder("circles", stand_ins.discs), list[Path](), []
    pictures = pd.read_csv(root / "truth.csv").groupby("image")
    for (name, circles), degrees in product(pictures, (20, 65, 110, 155)):
        paths.append(bench.scratch / f"squeezed-{len(paths)}.png")
        truth.append(squeeze(root / name, circles, np.radians(degrees), paths[-1]))
    f1 = partial(f1_within, 6, truth=truth)

    lines, seconds = timed(bench.vote_json, RUNS, "hough", "ellipses", *paths)
    found = [[(*shape["center"], *shape["radii"]) for shape in line["ellipses"]] for line in lines]
    ours = Run(seconds, {"F1, %": f1(found)})
    fitted, seconds = timed(on_all_cores, RUNS, edcircles, paths)
    theirs = Run(seconds, {"F1, %": f1(fitted)})
    yield Row(f"ellipses in {len(paths)} views", "EDCircles", ours, theirs)
