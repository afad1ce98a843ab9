"""Circles beside OpenCV's HOUGH_GRADIENT_ALT, and planes beside Open3D's segment_plane.

usage: shapes.py VOTE PICTURES CLOUD...

VOTE is the program, and PICTURES a folder. Everything runs on all cores and reads its own input.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import open3d

from timing import timed

RUNS = 5
# Each picture is done this often, so that starting a program is a small part of the time.
REPEATS = 10


def votes(vote: str, kind: str, *arguments: str) -> list[int]:
    """The votes of every shape found."""
    lines = subprocess.check_output([vote, "hough", kind, *arguments, "--json"]).splitlines()
    return [shape["votes"] for line in lines for shape in json.loads(line)[kind]]


def circles(vote: str, folder: Path) -> None:
    paths = [str(path) for path in sorted(folder.iterdir()) if path.suffix in (".png", ".jpg")]

    def count(path: str) -> int:
        gray = np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE))
        found = cv2.HoughCircles(
            gray, cv2.HOUGH_GRADIENT_ALT, 1.5, 10, param1=200, param2=0.85, minRadius=5
        )
        return 0 if found is None else int(found.size // 3)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts, theirs = timed(lambda: list(pool.map(count, paths * REPEATS)), RUNS)
    found, ours = timed(lambda: votes(vote, "circles", *paths * REPEATS), RUNS)
    print(f"circles in {len(paths)} pictures: {theirs / ours:.2f} times faster")
    print(f"  vote    {1e3 * ours / REPEATS:6.1f} ms, {len(found) // REPEATS} circles")
    print(f"  OpenCV  {1e3 * theirs / REPEATS:6.1f} ms, {sum(counts) // REPEATS} circles")


def planes(vote: str, path: str, count: int = 6) -> None:
    def segment() -> list[int]:
        cloud, sizes = open3d.io.read_point_cloud(Path(path), remove_nan_points=True), []
        for _ in range(count):
            _, inliers = cloud.segment_plane(0.02, 3, 1000)
            cloud = cloud.select_by_index(inliers, invert=True)
            sizes.append(len(inliers))
        return sizes

    found, ours = timed(lambda: votes(vote, "planes", path, "--max", str(count)), RUNS)
    sizes, theirs = timed(segment, RUNS)
    print(f"up to {count} planes in {Path(path).name}: {theirs / ours:.2f} times faster")
    print(f"  vote    {ours:.3f} s, inliers {found}\n  Open3D  {theirs:.3f} s, inliers {sizes}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    circles(sys.argv[1], Path(sys.argv[2]))
    for cloud_path in sys.argv[3:]:
        planes(sys.argv[1], cloud_path)
