"""SIFT beside OpenCV's on one thread, with repeatability and matching score.

usage: features.py TIMED OXFORD

TIMED is the `timed` program. OXFORD holds sequences of img1.jpg to img6.jpg with H1to2p to H1to6p.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from timing import timed

Floats = NDArray[np.float64]
RUNS = 3
# A point is repeated if its counterpart is this near, in pixels, and this like in scale.
MAX_PIXELS, MAX_SCALE_RATIO = 2.5, 1.3


@dataclass
class Found:
    seconds: float
    frames: Floats  # x, y, sigma
    descriptors: Floats


def ours(program: str, path: Path, keep: int, contrast: float) -> Found:
    command = [program, "sift", str(path), str(keep), str(contrast), str(RUNS)]
    result = json.loads(subprocess.check_output(command))
    frames = [[f["x"], f["y"], f["scale"]] for f in result["frames"]]
    return Found(result["seconds"], np.array(frames), np.array(result["descriptors"]))


def opencv(path: Path, keep: int, contrast: float) -> Found:
    gray = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    sift = cv2.SIFT.create(keep, contrastThreshold=contrast)
    sift.detectAndCompute(gray, None)  # warms up, as ours does
    (points, rows), seconds = timed(lambda: sift.detectAndCompute(gray, None), RUNS)
    # OpenCV's points lie a quarter pixel off; that is not held against it.
    frames = [[p.pt[0] - 0.25, p.pt[1] - 0.25, p.size / 2] for p in points]
    descriptors = np.array(rows, float)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    return Found(seconds, np.array(frames), descriptors)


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
    nearest = (a.descriptors[in_b] @ b.descriptors[in_a].T).argmax(1)
    matched = set(nearest[same[np.arange(len(moved)), nearest]])
    repeated = min(same.any(0).sum(), same.any(1).sum())
    return [100 * count / min(same.shape) for count in (repeated, len(matched))]


def compare(program: str, root: Path, keep: int, contrast: float) -> None:
    seconds: dict[str, list[float]] = {"vote": [], "OpenCV": []}
    scores: dict[str, list[list[float]]] = {"vote": [], "OpenCV": []}
    for folder in sorted(path for path in root.iterdir() if path.is_dir()):
        paths = [folder / f"img{n}.jpg" for n in range(1, 7)]
        height, width = np.asarray(cv2.imread(str(paths[0]))).shape[:2]
        pairs = [(ours(program, p, keep, contrast), opencv(p, keep, contrast)) for p in paths]
        for name, found in zip(seconds, zip(*pairs, strict=True), strict=True):
            seconds[name] += [one.seconds for one in found]
            for n, other in enumerate(found[1:], 2):
                homography = np.loadtxt(folder / f"H1to{n}p")
                scores[name].append(quality(found[0], other, homography, (width, height)))
    ratio = sum(seconds["OpenCV"]) / sum(seconds["vote"])
    print(f"SIFT, at most {keep} features, contrast {contrast}: {ratio:.2f} times faster")
    for name in seconds:
        repeatability, matching = np.mean(scores[name], axis=0)
        print(
            f"  {name:<7}{1e3 * np.mean(seconds[name]):6.1f} ms a picture,"
            f" repeatability {repeatability:.1f}%, matching score {matching:.1f}%"
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    compare(sys.argv[1], Path(sys.argv[2]), keep=1500, contrast=0.005)
    compare(sys.argv[1], Path(sys.argv[2]), keep=100_000, contrast=0.04)
