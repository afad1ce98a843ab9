"""SIFT beside OpenCV's and kornia's on one thread, with repeatability and matching score."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np

import stand_ins
from bench import Bench, Floats, Row, Run, answer_of, gray, timed

RUNS = 3
# A point is repeated if its counterpart is this near, in pixels, and this like in scale.
MAX_PIXELS, MAX_SCALE_RATIO = 2.5, 1.3


@dataclass
class Found:
    seconds: float
    frames: Floats  # x, y, sigma
    descriptors: Floats


def in_rust(program: Path, path: Path, keep: int, contrast: float) -> Found:
    result = answer_of(program, "sift", path, keep, contrast, RUNS)
    frames = [[f["x"], f["y"], f["scale"]] for f in result["frames"]]
    return Found(result["seconds"], np.array(frames), np.array(result["descriptors"]))


def opencv(path: Path, keep: int, contrast: float) -> Found:
    shades, sift = gray(path), cv2.SIFT.create(keep, contrastThreshold=contrast)
    sift.detectAndCompute(shades, None)  # warms up, as ours does
    (points, rows), seconds = timed(lambda: sift.detectAndCompute(shades, None), RUNS)
    # OpenCV's points lie a quarter pixel off; that is not held against it.
    frames = [[p.pt[0] - 0.25, p.pt[1] - 0.25, p.size / 2] for p in points]
    return Found(seconds, np.array(frames), np.array(rows, float))


def carry(frames: Floats, homography: Floats) -> Floats:
    x, y, w = homography @ np.c_[frames[:, :2], np.ones(len(frames))].T
    zoom = np.sqrt(np.abs(np.linalg.det(homography) / w**3))
    return np.column_stack([x / w, y / w, frames[:, 2] * zoom])


def quality(a: Found, b: Found, homography: Floats, size: tuple[int, int]) -> list[float]:
    """Of the features that both pictures show: the share repeated, and the share matched."""
    moved, back = (
        carry(a.frames, homography),
        carry(b.frames, np.linalg.inv(homography).astype(float)),
    )
    in_b, in_a = (((f[:, :2] >= 0) & (f[:, :2] < size)).all(1) for f in (moved, back))
    moved, there = moved[in_b], b.frames[in_a]
    gaps = np.hypot(*(moved[:, None, axis] - there[:, axis] for axis in (0, 1)))
    ratios = np.abs(np.log(moved[:, None, 2] / there[:, 2]))
    same = (gaps < MAX_PIXELS) & (ratios < np.log(MAX_SCALE_RATIO))
    known = b.descriptors[in_a] / np.linalg.norm(b.descriptors[in_a], axis=1, keepdims=True)
    nearest = (a.descriptors[in_b] @ known.T).argmax(1)
    matched = set(nearest[same[np.arange(len(moved)), nearest]])
    repeated = min(same.any(0).sum(), same.any(1).sum())
    return [100 * count / min(same.shape) for count in (repeated, len(matched))]


def summarise(sequences: dict[Path, list[Found]]) -> Run:
    scores = []
    for folder, found in sequences.items():
        height, width = gray(folder / "img1.jpg").shape
        for n, other in enumerate(found[1:], 2):
            scores.append(
                quality(found[0], other, np.loadtxt(folder / f"H1to{n}p"), (width, height))
            )
    seconds = np.mean([one.seconds for found in sequences.values() for one in found])
    repeated, matched = np.mean(scores, axis=0)
    return Run(float(seconds), {"repeatability, %": repeated, "matching score, %": matched})


def compare(bench: Bench) -> Iterator[Row]:
    folders = [
        path
        for path in sorted(bench.folder("oxford", stand_ins.sequences).iterdir())
        if path.is_dir()
    ]
    for job, *settings in (
        ("SIFT, 1,500 features", 1500, 0.005),
        ("SIFT, all at contrast 0.04", 100_000, 0.04),
    ):
        found: dict[str, dict[Path, list[Found]]] = {"vote": {}, "OpenCV": {}, "kornia": {}}
        for folder, n in product(folders, range(1, 7)):
            asked = (folder / f"img{n}.jpg", int(settings[0]), settings[1])
            three = in_rust(bench.timed, *asked), opencv(*asked), in_rust(bench.rust_peers, *asked)
            for sequences, one in zip(found.values(), three, strict=True):
                sequences.setdefault(folder, []).append(one)
        ours = summarise(found.pop("vote"))
        yield from (Row(job, peer, ours, summarise(theirs), 1) for peer, theirs in found.items())
