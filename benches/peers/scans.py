"""Normals and strays in real scans, beside Open3D. Only vote's time includes the files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d
import pandas as pd
from scipy.spatial import KDTree

import stand_ins
from bench import Bench, Floats, Mask, Row, Run, percent, timed
from clouds import CONDITIONS, ERROR, RUNS, as_cloud, error, meshes, sample, vote_tensor

# Open3D's default, and a wide patch, which suits a plane and blurs edges.
NEIGHBOURS = (30, 160)
# The scans that have a main plane, and how far its points may be from it, in metres.
BANDS = {
    ("lidar", "tabletop/*"): 0.006,
    ("lidar", "roofs/*"): 0.12,
    ("clouds/scans", "room*"): 0.03,
    ("clouds/scans", "table*"): 0.006,
}
STAND_INS = {"lidar": stand_ins.lidar, "clouds/scans": stand_ins.scans}
# The corners of a box around the lane ahead of KITTI's car, in metres from its scanner.
LANE = np.array([[4, -1, -2.2], [20, 3, -1.3]])
ADDED_STRAYS = 300
# The label of falling snow in WADS (Kurup and Bos, 2021).
FALLING_SNOW = 110


def files(bench: Bench, folder: str, pattern: str) -> list[Path]:
    return sorted(bench.folder(folder, STAND_INS[folder]).glob(pattern))


def read(bench: Bench, path: Path) -> Floats:
    """The finite points, by way of vote, since Open3D reads neither LAS nor KITTI frames."""
    table = bench.scratch / "points.csv"
    bench.vote("tensor", path, "-o", table, "--passes", 0)
    return np.asarray(pd.read_csv(table, usecols=["x", "y", "z"]).dropna(), float)


def on_main_plane(points: Floats, band: float) -> Mask:
    """By a RANSAC of our own, since Open3D's gives another plane on each run."""
    random, different = np.random.default_rng(0), np.unique(points, axis=0)
    first, second, third = random.choice(different, (3, 1000))
    normals = np.cross(second - first, third - first)
    with np.errstate(invalid="ignore"):
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = (first * normals).sum(1)
    best = (abs(random.choice(different, 5000) @ normals.T - offsets) < band).sum(0).argmax()
    return np.asarray(abs(points @ normals[best] - offsets[best]) < band)


def normals_on(bench: Bench, name: str, points: Floats, is_on_plane: Mask) -> Iterator[Row]:
    """All points get normals. Those on the plane are judged by the fit to the whole of it."""
    flat = points[is_on_plane]
    truth = np.tile(np.linalg.eigh(np.cov(flat.T))[1][:, 0], (len(flat), 1))
    table, seconds = vote_tensor(bench, points)
    ours = Run(seconds, {ERROR: error(table[["nx", "ny", "nz"]].to_numpy()[is_on_plane], truth)})
    for neighbours in NEIGHBOURS:
        cloud, search = as_cloud(points), open3d.geometry.KDTreeSearchParamKNN(neighbours)
        _, seconds = timed(cloud.estimate_normals, 1, search)
        theirs = Run(seconds, {ERROR: error(np.asarray(cloud.normals)[is_on_plane], truth)})
        yield Row(f"normals, {name}", f"Open3D, k = {neighbours}", ours, theirs)


def compare_normals(bench: Bench) -> Iterator[Row]:
    for path in files(bench, "lidar", "street/*"):
        points = read(bench, path)
        is_in_lane = ((LANE[0] < points) & (points < LANE[1])).all(1)
        yield from normals_on(bench, f"road in {path.stem}", points, np.asarray(is_in_lane))
    for place, band in BANDS.items():
        for path in files(bench, *place):
            points = read(bench, path)
            yield from normals_on(bench, path.stem[:20], points, on_main_plane(points, band))


def denoised(
    bench: Bench, name: str, real: Floats, strays: Floats, judged: Mask, *options: str
) -> Row:
    """Beside the statistical filter, at 8 neighbours and 3 deviations. `options` are vote's."""

    def scored(is_dropped: Mask, seconds: float) -> Run:
        quality = {"real points lost, %": percent(is_dropped[: len(real)])}
        if len(strays):
            quality["strays kept, %"] = percent(~is_dropped[len(real) :][judged])
        return Run(seconds, quality)

    points = np.vstack([real, strays])
    table, seconds = vote_tensor(bench, points, *options)
    ours = scored(table["stray"].to_numpy(bool), seconds)
    (_, kept), seconds = timed(as_cloud(points).remove_statistical_outlier, RUNS, 8, 3.0)
    theirs = scored(np.isin(np.arange(len(points)), kept, invert=True), seconds)
    return Row(f"denoise, {name}", "Open3D", ours, theirs)


def strays_above(tile: Floats) -> Floats:
    """Birds and haze: 10 to 60 units above the highest of the 500 points around them."""
    random = np.random.default_rng(0)
    places = random.choice(tile[:, :2], ADDED_STRAYS)
    canopy = tile[KDTree(tile[:, :2]).query(places, 500)[1], 2].max(1)
    return np.asarray(np.c_[places, canopy + random.uniform(10, 60, ADDED_STRAYS)])


def in_snow(bench: Bench, path: Path) -> Row:
    """A KITTI frame, with a `label` for each point in the .npz beside it."""
    points = np.asarray(np.fromfile(path, "f4").reshape(-1, 4)[:, :3], float)
    is_snow = np.load(path.with_suffix(".npz"))["label"] == FALLING_SNOW
    name, judged = f"snow in {path.stem}", np.ones(is_snow.sum(), bool)
    return denoised(bench, name, points[~is_snow], points[is_snow], judged, "--viewpoint", "0,0,0")


def compare_denoising(bench: Bench) -> Iterator[Row]:
    autzen = bench.data.glob("clouds/las/autzen*") if bench.data else []
    for path in (*files(bench, "lidar", "aerial/*"), *autzen):
        tile = read(bench, path)
        yield denoised(bench, path.stem, tile, strays_above(tile), np.ones(ADDED_STRAYS, bool))
    for path in (*files(bench, "lidar", "street/*"), *files(bench, "lidar", "thin/*")):
        yield denoised(bench, path.stem, read(bench, path), np.empty((0, 3)), np.empty(0, bool))
    for path in sorted(bench.data.glob("field/snow/*.bin")) if bench.data else []:
        yield in_snow(bench, path)

    noise, share = CONDITIONS["80% strays"]
    for path in meshes(bench):
        random, (exact, _) = np.random.default_rng(0), sample(path)
        strays = random.uniform(exact.min(0), exact.max(0), (share * len(exact), 3))
        # Strays close to the surface cannot be told from it.
        is_far = KDTree(exact).query(strays, distance_upper_bound=0.03)[0] > 0.03
        name = f"{path.stem}, 80% strays"
        yield denoised(bench, name, random.normal(exact, noise), strays, is_far)
