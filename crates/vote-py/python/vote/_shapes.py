"""Hough transforms.

Each takes a picture, an array of points or a file of either, and gives all shapes, or the `max`
with the most votes. An array of two or three columns is points. `tolerance` is how far a point may
be from its shape; by default it is chosen for each. Angles are in degrees, clockwise on screen.
"""

from __future__ import annotations

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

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
    area: float
    #: The corners of the polygon around its points.
    outline: list[list[float]]


@dataclass(frozen=True, repr=False)
class Line3(Shape):
    """A wire, a crease or a border among 3-D points."""

    direction: list[float]
    ends: list[list[float]]
    length: float


@dataclass(frozen=True, repr=False)
class Circle3(Round):
    """A ring, or the rim of a hole, among 3-D points."""

    normal: list[float]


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
) -> list[Line | Line3]:
    """Whole lines, in a picture or among 2-D points. Among 3-D points, each is a `Line3`."""
    found = _described("lines", scene, max, angle, tolerance, seed)
    return [_shape(Line3, one) if "direction" in one else _shape(Line, one) for one in found]


def segments(
    scene: Scene,
    *,
    max: int | None = None,
    angle: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Segment]:
    """Straight pieces, with their true ends."""
    found = _described("segments", scene, max, angle, tolerance, seed)
    return [_shape(Segment, one) for one in found]


def circles(
    scene: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Round]:
    """Circles, in a picture or among 2-D points. Among 3-D points, each is a `Circle3`.

    >>> len(circles("datasets/coins.png"))
    24
    """
    found = _described("circles", scene, max, radius, tolerance, seed)
    return [_shape(Circle3 if "normal" in one else Round, one) for one in found]


def ellipses(
    scene: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Ellipse]:
    """Ellipses. `radius` limits the major one."""
    found = _described("ellipses", scene, max, radius, tolerance, seed)
    return [_shape(Ellipse, one) for one in found]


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
    found = _described("planes", points, max, None, tolerance, seed)
    return [_shape(Plane, one) for one in found]


def spheres(
    points: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Round]:
    """Spheres among 3-D points."""
    found = _described("spheres", points, max, radius, tolerance, seed)
    return [_shape(Round, one) for one in found]


def cylinders(
    points: Scene,
    *,
    max: int | None = None,
    radius: Range | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> list[Cylinder]:
    """Pipes, poles and trunks among 3-D points."""
    found = _described("cylinders", points, max, radius, tolerance, seed)
    return [_shape(Cylinder, one) for one in found]


_Found = TypeVar("_Found", bound=Shape)


def _shape(shape: type[_Found], described: dict[str, Any]) -> _Found:
    return shape(**{field.name: described[field.name] for field in dataclasses.fields(shape)})


def _described(
    kind: str,
    scene: Scene,
    max: int | None,
    limits: Range | None,
    tolerance: float | None,
    seed: int,
) -> list[dict[str, Any]]:
    is_in_space = kind in ("planes", "spheres", "cylinders")
    described, inliers = _native.find_shapes(
        kind, _native_scene(scene, is_in_space), max, limits, tolerance, seed
    )
    return [
        {**found, "inliers": np.frombuffer(rows, np.int64)}
        for found, rows in zip(json.loads(described), inliers, strict=True)
    ]


def _native_scene(scene: Scene, is_in_space: bool) -> NativePicture | NativeRows:
    is_file = isinstance(scene, str | os.PathLike | bytes | bytearray | memoryview)
    if is_file or hasattr(scene, "read") or is_pil_image(scene):
        return native_picture(scene)
    array = np.asanyarray(scene)
    is_points = is_in_space or (array.ndim == 2 and array.shape[1] in (2, 3))
    return native_rows(array) if is_points else native_picture(array)
