"""Voting algorithms: recognise objects in photos, find shapes, and vote on point clouds.

A picture is a path, an open file or its bytes, a PIL image, or a grey, RGB or RGBA array. Its
coordinates are pixels after any EXIF rotation, with x right and y down. The estimators for tables
are in `vote.sklearn`.
"""

from ._drawing import Drawing, draw
from ._features import Correspondence, Features, match, sift
from ._index import Change, Detection, Index, KnownObject, SearchResults, Step
from ._native import VERSION as __version__
from ._points import Field, normals, tensor_vote
from ._report import Miss, Named, Shares, Tally, TestReport, WrongName
from ._shapes import (
    Circle3,
    Cylinder,
    Ellipse,
    Line,
    Line3,
    Plane,
    Round,
    Segment,
    Shape,
    circles,
    cylinders,
    ellipses,
    lines,
    planes,
    segments,
    spheres,
)

__all__ = [
    "Change",
    "Circle3",
    "Correspondence",
    "Cylinder",
    "Detection",
    "Drawing",
    "Ellipse",
    "Features",
    "Field",
    "Index",
    "KnownObject",
    "Line",
    "Line3",
    "Miss",
    "Named",
    "Plane",
    "Round",
    "SearchResults",
    "Segment",
    "Shape",
    "Shares",
    "Step",
    "Tally",
    "TestReport",
    "WrongName",
    "__version__",
    "circles",
    "cylinders",
    "draw",
    "ellipses",
    "lines",
    "match",
    "normals",
    "planes",
    "segments",
    "sift",
    "spheres",
    "tensor_vote",
]
