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
from bench import Bench, Floats, Row, Run, percent, timed

RUNS = 3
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


def vote_tensor(bench: Bench, points: Floats, *options: str) -> tuple[pd.DataFrame, float]:
    """The columns that vote adds, and its time from PLY to PLY."""
    source, result = bench.scratch / "in.ply", bench.scratch / "out.ply"
    open3d.io.write_point_cloud(source, as_cloud(points))
    _, seconds = timed(bench.vote, RUNS, "tensor", source, "-o", result, *options)
    bench.vote("tensor", source, "-o", result.with_suffix(".csv"), *options)
    return pd.read_csv(result.with_suffix(".csv")), seconds


def vote_normals(bench: Bench, points: Floats, truth: Floats) -> tuple[Run, Floats]:
    """Also returns each point's saliency."""
    table, seconds = vote_tensor(bench, points)
    normals = table[["nx", "ny", "nz"]].to_numpy()
    return Run(seconds, {ERROR: error(normals, truth)}), table["saliency"].to_numpy()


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


def meshes(bench: Bench) -> list[Path]:
    return sorted(bench.folder("clouds/meshes", stand_ins.meshes).glob("*.obj"))


def sample(path: Path) -> tuple[Floats, Floats]:
    """Points on a mesh that is scaled to a diagonal of 1, and their normals."""
    open3d.utility.random.seed(0)
    mesh = open3d.io.read_triangle_mesh(path)
    cloud = mesh.sample_points_uniformly(SAMPLED, use_triangle_normal=True).normalize_normals()
    diagonal = np.linalg.norm(mesh.get_max_bound() - mesh.get_min_bound())
    return np.asarray(cloud.points) / diagonal, np.asarray(cloud.normals)


def on_mesh(bench: Bench, path: Path) -> Iterator[Row]:
    random, (exact, truth) = np.random.default_rng(0), sample(path)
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


def compare(bench: Bench) -> Iterator[Row]:
    for path in meshes(bench):
        yield from on_mesh(bench, path)

    random, job = np.random.default_rng(0), "normals, a million on a sphere"
    truth = np.asarray(random.normal(size=(1_000_000, 3)))
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    ours, (normals, seconds) = vote_normals(bench, truth, truth)[0], timed(pgeof_normals, 3, truth)
    yield Row(job, "pgeof", ours, Run(seconds, {ERROR: error(normals, truth)}))
    yield Row(job, "Open3D", ours, open3d_normals(truth, truth, 30))


def open3d_oriented_normals(points: Floats) -> Floats:
    cloud = as_cloud(points)
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(20))
    cloud.orient_normals_consistent_tangent_plane(10)
    return np.asarray(cloud.normals)


def facing_on_mesh(bench: Bench, path: Path) -> Row:
    exact, truth = sample(path)
    points = np.random.default_rng(0).normal(exact, 0.001)

    def judged(normals: Floats, seconds: float) -> Run:
        cloud = as_cloud(points)
        cloud.normals = open3d.utility.Vector3dVector(np.nan_to_num(normals))
        mesh, _ = open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=7)
        quality = {
            "outwards, %": percent((normals * truth).sum(1) > 0),
            "Poisson vertices within 0.01, %": percent(
                KDTree(exact).query(mesh.vertices)[0] < 0.01
            ),
        }
        return Run(seconds, quality)

    table, seconds = vote_tensor(bench, points)
    ours = judged(table[["nx", "ny", "nz"]].to_numpy(), seconds)
    normals, seconds = timed(open3d_oriented_normals, 1, points)
    # Open3D only makes normals agree with each other, so it is given the better of the two sides.
    theirs = judged(normals * np.sign((normals * truth).sum()), seconds)
    return Row(f"facing, {path.stem}", "Open3D", ours, theirs)


def compare_facing(bench: Bench) -> Iterator[Row]:
    return (facing_on_mesh(bench, path) for path in meshes(bench))
