"""Tensor voting, in any number of dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._brief import Brief
from ._inputs import native_rows


@dataclass(frozen=True, eq=False, repr=False)
class Field(Brief):
    """What voting found at each point. Each array has a row for each, in their order."""

    #: Of the structure that it lies on: 1 for a curve, 2 for a surface, and so on.
    dimension: NDArray[np.uint8]
    #: Whether `vote tensor --denoise` would drop it.
    stray: NDArray[np.bool_]
    #: The gap between the eigenvalues at its dimension.
    saliency: NDArray[np.float32]
    #: The largest eigenvalue.
    support: NDArray[np.float32]
    #: NaN for a point that no other is near.
    normals: NDArray[np.float32]
    #: Largest first.
    eigenvalues: NDArray[np.float32]
    #: `[point, rank]` is a vector. Normals come first, and tangents last.
    eigenvectors: NDArray[np.float32]


def normals(
    points: ArrayLike, *, sigma: float | None = None, viewpoint: Sequence[float] | None = None
) -> NDArray[np.float32]:
    """A unit normal for each point: towards `viewpoint`, or upwards on terrain and else outwards.

    `sigma` is the scale of voting. By default it follows each point's surroundings.

    >>> floor = [(x, y, 7) for x in range(20) for y in range(20)]
    >>> round(float(normals(floor, viewpoint=(0, 0, 0))[210, 2]), 3)
    -1.0
    """
    rows = native_rows(points)
    *_, numbers = _native.tensor_vote(rows, sigma, viewpoint, False)
    return np.frombuffer(numbers, np.float32).reshape(-1, 2 + rows[1])[:, 2:].copy()


def tensor_vote(
    points: ArrayLike, *, sigma: float | None = None, viewpoint: Sequence[float] | None = None
) -> Field:
    """Lets points of any dimension vote. The settings are those of `normals`.

    With a `viewpoint`, strays are judged as a sensor there saw them, which finds snow and veils.

    >>> line = np.outer(np.arange(100), [1, 2, 0, -1])
    >>> int(tensor_vote(line).dimension[50])
    1
    """
    rows = native_rows(points)
    dimensions, strays, numbers = _native.tensor_vote(rows, sigma, viewpoint, True)
    size = rows[1]
    table = np.frombuffer(numbers, np.float32).reshape(-1, 2 + size * (2 + size))
    return Field(
        dimension=np.frombuffer(dimensions, np.uint8),
        stray=np.frombuffer(strays, np.bool_),
        saliency=table[:, 0],
        support=table[:, 1],
        normals=table[:, 2 : 2 + size],
        eigenvalues=table[:, 2 + size : 2 + 2 * size],
        eigenvectors=table[:, 2 + 2 * size :].reshape(-1, size, size),
    )
