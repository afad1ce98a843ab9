"""Normals beside Open3D's and pgeof's PCA. Only vote's time includes reading and writing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d
import pandas as pd
import pgeof
from scipy.spatial import KDTree
from sklearn.metrics import roc_auc_score

import stand_ins
from bench import Bench, Floats, Row, Run, timed

SAMPLED = 30_000
NEIGHBOURS = (10, 20, 40, 80, 160)
ERROR = "error, degrees"
# The noise on a mesh of diagonal 1, and the strays for each point on it.
CONDITIONS = {"clean": (0, 0), "noisy": (0.004, 0), "80% strays": (0.002, 4)}


def as_cloud(points: Floats) -> open3d.geometry.PointCloud:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))


def error(normals: Floats, truth: Floats) -> float:
    """The mean angle, where a missing normal is as wrong as can be."""
    cosines = np.nan_to_num(abs(np.einsum("ij,ij->i", normals[: len(truth)], truth)))
    return float(np.degrees(np.arccos(cosines.clip(0, 1))).mean())


def vote_normals(bench: Bench, points: Floats, truth: Floats) -> tuple[Run, Floats]:
    """Also returns each point's saliency."""
    source, result = bench.scratch / "in.ply", bench.scratch / "out.ply"
    open3d.io.write_point_cloud(source, as_cloud(points))
    _, seconds = timed(bench.vote, 3, "tensor", source, "-o", result)
    bench.vote("tensor", source, "-o", result.with_suffix(".csv"))
    table = pd.read_csv(result.with_suffix(".csv"))
    return Run(seconds, {ERROR: error(table[["nx", "ny", "nz"]].to_numpy(), truth)}), table[
        "saliency"
    ].to_numpy()


def open3d_normals(points: Floats, truth: Floats, neighbours: int) -> Run:
    cloud, search = as_cloud(points), open3d.geometry.KDTreeSearchParamKNN(neighbours)
    _, seconds = timed(cloud.estimate_normals, 1, search)
    return Run(seconds, {ERROR: error(np.asarray(cloud.normals), truth)})


def pgeof_normals(points: Floats) -> Floats:
    single, starts = points.astype("f4"), np.arange(0, 30 * len(points) + 1, 30, dtype="u4")
    features = pgeof.compute_features(
        single, pgeof.knn_search(single, single, 30)[0].ravel(), starts
    )
    return np.asarray(features[:, 4:7], float)


def on_mesh(bench: Bench, path: Path) -> Iterator[Row]:
    random, mesh = np.random.default_rng(0), open3d.io.read_triangle_mesh(path)
    sample = mesh.sample_points_uniformly(SAMPLED, use_triangle_normal=True).normalize_normals()
    exact = np.asarray(sample.points) / np.linalg.norm(mesh.get_max_bound() - mesh.get_min_bound())
    truth = np.asarray(sample.normals)
    for condition, (noise, share) in CONDITIONS.items():
        strays = random.uniform(exact.min(0), exact.max(0), (share * SAMPLED, 3))
        points = np.vstack([random.normal(exact, noise), strays])
        ours, saliency = vote_normals(bench, points, truth)
        theirs = min(
            (open3d_normals(points, truth, k) for k in NEIGHBOURS),
            key=lambda run: run.quality[ERROR],
        )
        if share:
            # Strays that fall on the surface cannot be told from it, and are not judged.
            judged = np.r_[
                :SAMPLED, SAMPLED + np.flatnonzero(KDTree(exact).query(strays)[0] > 0.01)
            ]
            distances = KDTree(points).query(points[judged], max(NEIGHBOURS), workers=-1)[0]
            rankings = [saliency[judged], *(-distances[:, :k].mean(1) for k in NEIGHBOURS)]
            first, *others = (
                100 * roc_auc_score(judged < SAMPLED, ranking) for ranking in rankings
            )
            ours.quality["strays ranked, AUC"], theirs.quality["strays ranked, AUC"] = (
                first,
                max(others),
            )
        yield Row(f"normals, {path.stem}, {condition}", "Open3D", ours, theirs)


def on_tile(bench: Bench) -> Row:
    """Strays 10 to 60 m above rolling ground with crowns on it."""
    random = np.random.default_rng(0)
    ground = random.uniform(0, 200, (40_000, 2))
    trees = np.c_[random.uniform(0, 200, (200, 2)), random.uniform(6, 14, 200)]
    crowns = trees.repeat(150, 0) + random.uniform(-3, 3, (30_000, 3))
    real = np.vstack([np.c_[ground, np.sin(ground / 20).sum(1)], crowns])
    points = np.vstack([real, random.uniform([0, 0, 27], [200, 200, 77], (300, 3))])

    def scored(is_stray: Floats, seconds: float) -> Run:
        lost, found = np.split(is_stray, [len(real)])
        return Run(seconds, {"lost, %": 100 * lost.mean(), "strays found, %": 100 * found.mean()})

    source, result = bench.scratch / "in.ply", bench.scratch / "out.csv"
    open3d.io.write_point_cloud(source, as_cloud(points))
    _, our_seconds = timed(bench.vote, 3, "tensor", source, "-o", result)
    (_, kept), their_seconds = timed(as_cloud(points).remove_statistical_outlier, 3, 8, 3.0)
    theirs = np.ones(len(points))
    theirs[kept] = 0
    ours = scored(pd.read_csv(result)["stray"].to_numpy(), our_seconds)
    return Row("normals, strays above a tile", "Open3D", ours, scored(theirs, their_seconds))


def compare(bench: Bench) -> Iterator[Row]:
    open3d.utility.random.seed(0)
    for path in sorted(bench.folder("clouds/meshes", stand_ins.meshes).glob("*.obj")):
        yield from on_mesh(bench, path)
    yield on_tile(bench)

    random, job = np.random.default_rng(0), "normals, a million on a sphere"
    truth = np.asarray(random.normal(size=(1_000_000, 3)))
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    ours, (normals, seconds) = vote_normals(bench, truth, truth)[0], timed(pgeof_normals, 3, truth)
    yield Row(job, "pgeof", ours, Run(seconds, {ERROR: error(normals, truth)}))
    yield Row(job, "Open3D", ours, open3d_normals(truth, truth, 30))
