"""Interest points, and matching two pictures."""

from __future__ import annotations

import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._brief import Brief
from ._inputs import Picture, native_picture


@dataclass(frozen=True, eq=False, repr=False)
class Features(Brief):
    """A picture's interest points, strongest first. Each array has a row for each."""

    #: x and y.
    points: NDArray[np.float32]
    #: The sigma of the blur, in pixels.
    scales: NDArray[np.float32]
    #: In degrees, clockwise.
    angles: NDArray[np.float32]
    strengths: NDArray[np.float32]
    descriptors: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence(Brief):
    """How two pictures correspond. Unrelated ones have no homography and no matches."""

    #: From the first picture to the second, 3 x 3.
    homography: NDArray[np.float64] | None
    #: A row for each point that agrees with it: x and y in the first, and in the second.
    matches: NDArray[np.float64]


def sift(
    picture: Picture, *, max: int | None = None, root: bool = True, bgr: bool = False
) -> Features:
    """The `max` strongest SIFT features, with RootSIFT descriptors unless `root` is false.

    >>> sift("datasets/coins.png", max=100).descriptors.shape
    (100, 128)
    """
    frames, descriptors = _native.sift(native_picture(picture, bgr), max, root)
    x, y, scales, angles, strengths = np.frombuffer(frames, np.float32).reshape(-1, 5).T.copy()
    described = np.frombuffer(descriptors, np.float32).reshape(-1, 128)
    return Features(np.column_stack([x, y]), scales, angles, strengths, described)


def match(first: Picture, second: Picture, *, seed: int = 0, bgr: bool = False) -> Correspondence:
    """The points that two pictures have in common, and the homography between them.

    >>> match("datasets/gallery/crab.jpg", "datasets/scenes/table.jpg").homography.shape
    (3, 3)
    """
    pictures = native_picture(first, bgr), native_picture(second, bgr)
    found = json.loads(_native.match_pictures(*pictures, seed))
    homography = None if found["homography"] is None else np.array(found["homography"])
    return Correspondence(homography, np.array(found["matches"], np.float64).reshape(-1, 4))
