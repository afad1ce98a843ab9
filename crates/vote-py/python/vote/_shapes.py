"""Hough transforms.

Each takes a picture, an array of points or a file of either, and gives all shapes, or the `max`
with the most votes. An array of two columns is points. `tolerance` is how far a point may be from
its shape; by default it is chosen for each. Angles are in degrees, clockwise on screen.
"""

from __future__ import annotations

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._brief import Brief
from ._inputs import NativePicture, NativeRows, Picture, is_pil_image, native_picture, native_rows

Scene: TypeAlias = Picture
Range: TypeAlias = tuple[float, float]


@dataclass(frozen=True, repr=False)
class Shape(Brief):
    """What every shape has."""

    votes: float
    #: The rows of the points that lie on it; none in a picture.
    inliers: NDArray[np.int64] = dataclasses.field(repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Line(Shape):
    """`x cos(theta) + y sin(theta) + r = 0`, with theta in radians."""

    theta: float
    r: float
    angle: float
    ends: list[list[float]]


@dataclass(frozen=True, repr=False)
class Segment(Shape):
    ends: list[list[float]]
    length: float
    angle: float


@dataclass(frozen=True, repr=False)
class Round(Shape):
    """A circle or a sphere."""

    center: list[float]
    radius: float


@dataclass(frozen=True, repr=False)
class Ellipse(Shape):
    center: list[float]
    #: The major and the minor.
    radii: list[float]
    angle: float


@dataclass(frozen=True, repr=False)
class Plane(Shape):
    """`normal . x + offset = 0`."""

    normal: list[float]
    offset: float


@dataclass(frozen=True, repr=False)
class Cylinder(Shape):
    axis: list[float]
    ends: list[list[float]]
    radius: float
    length: float


def lines(
    scene: Scene,
    *,
    max: int | None = None,
    angle: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Line]:
    """Whole lines, in a picture or among 2-D points."""
    return _find(Line, "lines", scene, max, angle, tolerance, seed)


def segments(
    scene: Scene,
    *,
    max: int | None = None,
    angle: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Segment]:
    """Straight pieces, with their true ends."""
    return _find(Segment, "segments", scene, max, angle, tolerance, seed)


def circles(
    scene: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Round]:
    """Circles, in a picture or among 2-D points.

    >>> len(circles("datasets/coins.png"))
    24
    """
    return _find(Round, "circles", scene, max, radius, tolerance, seed)


def ellipses(
    scene: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Ellipse]:
    """Ellipses. `radius` limits the major one."""
    return _find(Ellipse, "ellipses", scene, max, radius, tolerance, seed)


def planes(
    points: Scene,
    *,
    max: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Plane]:
    """Planes among 3-D points.

    >>> len(planes("datasets/room.csv"))
    3
    """
    return _find(Plane, "planes", points, max, None, tolerance, seed)


def spheres(
    points: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Round]:
    """Spheres among 3-D points."""
    return _find(Round, "spheres", points, max, radius, tolerance, seed)


def cylinders(
    points: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Cylinder]:
    """Pipes, poles and trunks among 3-D points."""
    return _find(Cylinder, "cylinders", points, max, radius, tolerance, seed)


_Found = TypeVar("_Found", bound=Shape)


def _find(
    shape: type[_Found],
    kind: str,
    scene: Scene,
    max: int | None,
    limits: Range | None,
    tolerance: float | None,
    seed: int,
) -> list[_Found]:
    is_in_space = kind in ("planes", "spheres", "cylinders")
    described, inliers = _native.find_shapes(
        kind, _native_scene(scene, is_in_space), max, limits, tolerance, seed
    )
    names = [field.name for field in dataclasses.fields(shape) if field.name != "inliers"]
    return [
        shape(inliers=np.frombuffer(rows, np.int64), **{name: found[name] for name in names})
        for found, rows in zip(json.loads(described), inliers, strict=True)
    ]


def _native_scene(scene: Scene, is_in_space: bool) -> NativePicture | NativeRows:
    is_file = isinstance(scene, str | os.PathLike | bytes | bytearray | memoryview)
    if is_file or hasattr(scene, "read") or is_pil_image(scene):
        return native_picture(scene)
    array = np.asanyarray(scene)
    is_points = is_in_space or (array.ndim == 2 and array.shape[1] == 2)
    return native_rows(array) if is_points else native_picture(array)
