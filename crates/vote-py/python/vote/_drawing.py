"""Showing results on their picture."""

from __future__ import annotations

import math
import pathlib
from collections.abc import Iterable

from . import _native
from ._index import Detection, SearchResults
from ._inputs import Path, Picture, native_picture
from ._shapes import Ellipse, Line, Round, Segment, Shape

#: The sides of the polygon that stands for an ellipse.
_SIDES = 120


class Drawing(bytes):
    """A JPEG, which a notebook shows."""

    def save(self, path: Path) -> None:
        """Writes it to a file."""
        pathlib.Path(path).write_bytes(self)

    def _repr_jpeg_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<vote.Drawing, a JPEG of {len(self)} bytes>"

    __str__ = __repr__


def draw(
    picture: Picture, results: SearchResults | Iterable[Detection | Shape], *, bgr: bool = False
) -> Drawing:
    """`picture` with the detections, lines, segments, circles or ellipses that were found in it.

    >>> from vote import circles
    >>> draw("datasets/coins.png", circles("datasets/coins.png"))[6:10]
    b'JFIF'
    """
    found = results.detections if isinstance(results, SearchResults) else results
    return Drawing(_native.sketch(native_picture(picture, bgr), [_line(one) for one in found]))


def _line(found: Detection | Shape) -> tuple[list[list[float]], str]:
    if isinstance(found, Detection):
        name = found.meta.get("title", found.id)[:50]
        return found.outline + found.outline[:2], f"{name}  {found.score:.2f}"
    if isinstance(found, Line | Segment):
        return found.ends, ""
    if isinstance(found, Ellipse):
        return _ellipse(found.center, found.radii, math.radians(found.angle)), ""
    if isinstance(found, Round) and len(found.center) == 2:
        return _ellipse(found.center, [found.radius] * 2, 0), ""
    raise TypeError(f"a {type(found).__name__} cannot be drawn on a picture")


def _ellipse(center: list[float], radii: list[float], angle: float) -> list[list[float]]:
    turns = (2 * math.pi * side / _SIDES for side in range(_SIDES + 1))
    upright = (complex(radii[0] * math.cos(turn), radii[1] * math.sin(turn)) for turn in turns)
    turned = (point * complex(math.cos(angle), math.sin(angle)) for point in upright)
    return [[center[0] + point.real, center[1] + point.imag] for point in turned]
