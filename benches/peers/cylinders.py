"""Generated pipes. No peer finds cylinders, so the comparison is with a plain RANSAC in numpy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d

from bench import Bench, Floats, Row, Run, timed
from clouds import as_cloud

SCENES = 5
# In metres.
RADII, NOISE = (0.05, 0.1, 0.2, 0.4), 0.003
# A unit vector along the axis, a point on the axis, and the radius.
Cylinder = tuple[Floats, Floats, float]


def write_scene(path: Path, random: np.random.Generator) -> list[Cylinder]:
    """Pipes of 2 m, each seen from one side, above a floor and among strays."""
    floor = random.uniform([-2, -2, -1.5], [10, 2, -1.5], (20_000, 3))
    parts, pipes = [floor, random.uniform([-2, -2, -1.5], [10, 2, 1.5], (4000, 3))], []
    for number, radius in enumerate(RADII):
        frame, middle = np.linalg.qr(random.normal(size=(3, 3)))[0], np.array([2.5 * number, 0, 0])
        along, around = random.uniform([-1, 0], [1, np.pi], (2500, 2)).T
        parts.append(
            np.c_[along, radius * np.cos(around), radius * np.sin(around)] @ frame + middle
        )
        pipes.append((frame[0], middle, radius))
    open3d.io.write_point_cloud(path, as_cloud(random.normal(np.vstack(parts), NOISE)))
    return pipes


def distances_from_axis(points: Floats, axis: Floats, through: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.cross(points - through, axis), axis=-1))


def through_pair(points: Floats, normals: Floats) -> Cylinder:
    """The axis is square to both normals, and passes where they come closest."""
    axis = np.cross(*normals)
    axis /= np.linalg.norm(axis)
    steps = np.linalg.lstsq(np.c_[normals[0], -normals[1], axis], points[1] - points[0])[0]
    return axis, points[0] + steps[0] * normals[0], float(abs(steps[:2]).mean())


def inliers(points: Floats, cylinder: Cylinder) -> Floats:
    axis, through, radius = cylinder
    return np.asarray(abs(distances_from_axis(points, axis, through) - radius) < 3 * NOISE)


def ransac_cylinders(path: Path) -> list[Cylinder]:
    """On Open3D's normals. It is told the noise, the floor, and the pipes' number and size."""
    random, cloud = np.random.default_rng(0), open3d.io.read_point_cloud(path)
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(40))
    cloud = cloud.select_by_index(cloud.segment_plane(3 * NOISE, 3, 200)[1], invert=True)
    points, normals, found = np.asarray(cloud.points), np.asarray(cloud.normals), []
    for _ in RADII:
        pairs = (random.choice(len(points), 2, replace=False) for _ in range(3000))
        guesses = (through_pair(points[pair], normals[pair]) for pair in pairs)
        plausible = [guess for guess in guesses if guess[2] < 1.5 * max(RADII)]
        found.append(plausible[np.argmax([inliers(points[::4], one).sum() for one in plausible])])
        is_left = np.logical_not(inliers(points, found[-1]))
        points, normals = points[is_left], normals[is_left]
    return found


def is_same(found: Cylinder, pipe: Cylinder) -> bool:
    (axis, through, radius), (true_axis, middle, true_radius) = found, pipe
    is_parallel = abs(axis @ true_axis) > np.cos(np.radians(2))
    is_in_place = distances_from_axis(middle, axis, through) < 0.2 * true_radius
    return bool(is_parallel and is_in_place and abs(radius / true_radius - 1) < 0.1)


def compare(bench: Bench) -> Iterator[Row]:
    open3d.utility.random.seed(0)
    random = np.random.default_rng(0)
    paths = [bench.scratch / f"pipes-{number}.ply" for number in range(SCENES)]
    truth = [write_scene(path, random) for path in paths]

    def judged(answers: list[list[Cylinder]], seconds: float) -> Run:
        hits = sum(
            any(is_same(found, pipe) for found in answer)
            for answer, pipes in zip(answers, truth, strict=True)
            for pipe in pipes
        )
        return Run(seconds, {"found": hits, "others": sum(map(len, answers)) - hits})

    lines, seconds = timed(bench.vote_json, 3, "hough", "cylinders", *paths)
    ours = [
        [(np.array(one["axis"]), np.array(one["ends"][0]), one["radius"]) for one in cylinders]
        for cylinders in (line["cylinders"] for line in lines)
    ]
    theirs = judged(*timed(lambda: [ransac_cylinders(path) for path in paths], 1))
    yield Row(
        f"cylinders, {SCENES * len(RADII)} pipes", "plain RANSAC", judged(ours, seconds), theirs
    )
