"""Naming and locating known objects in photos."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._brief import Brief
from ._inputs import Path, Picture, is_colour_array, native_picture
from ._report import TestReport, report_of
from ._settings import Numbers, Settings


@dataclass(frozen=True, repr=False)
class Detection(Brief):
    """A known object in a photo. Points are `[x, y]`, in pixels of the upright photo."""

    id: str
    #: From 0 to 1. It ranks, but is no probability.
    score: float
    inliers: int = field(repr=False)
    #: The reference's top left, top right, bottom right and bottom left.
    corners: list[list[float]] = field(repr=False)
    #: Around the object itself, without its reference's margin.
    outline: list[list[float]] = field(repr=False)
    center: list[float]
    #: Pixels of the photo for each pixel of the reference.
    scale: float
    #: In degrees, clockwise.
    angle: float
    #: From the reference to the photo, by rows.
    homography: list[list[float]] = field(repr=False)
    meta: dict[str, str] = field(repr=False)
    #: The name of the reference's file, if it had one.
    reference: str | None = field(repr=False)
    mirrored: bool = field(repr=False)
    #: Other ids that have the same picture.
    twins: list[str] = field(repr=False)
    #: The root mean square distance, in pixels, of the matched points from their places.
    alignment_error: float = field(repr=False)


@dataclass(frozen=True, repr=False)
class SearchResults(Brief):
    """What one search of a photo gives. Both lists are best first."""

    #: The objects that are named.
    detections: list[Detection]
    #: The likeliest different objects, named or not. There may be fewer than were asked for.
    candidates: list[Detection]


@dataclass(frozen=True)
class KnownObject:
    """All pictures of an index that share an id."""

    id: str
    pictures: int
    features: int
    meta: dict[str, str]
    sources: list[str | None]


@dataclass(frozen=True)
class Step:
    """What a sync did with one picture."""

    #: The name of the count of `Change` that it is part of.
    action: str
    id: str
    file: str | None
    #: What they were before, if they have changed.
    old_id: str | None
    old_file: str | None


@dataclass(frozen=True)
class Change:
    """What a change did to an index, in pictures."""

    added: int
    replaced: int
    relabelled: int
    removed: int
    #: Those that a sync left alone, since they may be in a folder that it did not see.
    unmatched: int
    total: int
    #: Of a sync, one for each picture that is counted.
    steps: tuple[Step, ...] = field(default=(), repr=False, compare=False)


class Index:
    """Pictures of known objects. Threads can share one, and it pickles.

    Changes are made in memory, wholly or not at all; `save` writes them. A file that cannot be
    indexed is passed over with a warning.

    `memory` bounds the bytes that it takes, by default to half of the machine's. What does not fit
    stays in its file, or goes to temporary ones.

    >>> index = Index.build("datasets/gallery")
    >>> sorted(found.id for found in index.find("datasets/scenes/table.jpg"))[:2]
    ['colosseum', 'crab']
    >>> index.remove("crab").total
    23
    """

    def __init__(self, *, memory: int | None = None) -> None:
        self._native = _native.Index.empty(memory)

    @classmethod
    def build(
        cls,
        *galleries: Path | Iterable[Path],
        meta: Path | None = None,
        seed: int = 0,
        memory: int | None = None,
    ) -> Index:
        """Indexes folders or files, or lists of them.

        An id is the path below its folder, without the extension.
        `meta` is a table with a `file` column. An `id` column names objects; the rest is metadata.
        """
        return cls._of(_native.Index.build(_paths(galleries), meta, seed, memory))

    @classmethod
    def open(cls, path: Path, *, memory: int | None = None) -> Index:
        """Opens a `.vote` file, which is quick at any size."""
        return cls._of(_native.Index.open(path, memory))

    def save(self, path: Path) -> None:
        """Writes a `.vote` file, in place of any index there."""
        self._native.save(path)

    def find(
        self,
        photo: Picture,
        *,
        min_score: float | None = None,
        thorough: bool = False,
        mirrored: bool = False,
        within: Numbers | None = None,
        scale: Numbers | None = None,
        angle: Numbers | None = None,
        bgr: bool | None = None,
    ) -> list[Detection]:
        """The known objects in `photo`, best first.

        An array's colours are in RGB order, or in OpenCV's with `bgr`. If that is not given, there
        is a warning where the other order would find more.

        Only objects whose middle is `within` the box `(x, y, width, height)` are sought, with a
        `scale` in `(least, greatest)` and an `angle` in `(from, to)`, in degrees clockwise.

        >>> index = Index.build("datasets/gallery")
        >>> [found.id for found in index.find("datasets/scenes/table.jpg", angle=(10, 30))]
        ['red_panda']
        """
        settings = Settings(min_score, thorough, mirrored, within, scale, angle)
        if bgr is None and is_colour_array(photo):
            return self._search(photo, 0, settings, bgr).detections
        return _detections(json.loads(self._native.find(native_picture(photo, bgr), settings)))

    def search(
        self,
        photo: Picture,
        top: int,
        *,
        min_score: float | None = None,
        thorough: bool = False,
        mirrored: bool = False,
        within: Numbers | None = None,
        scale: Numbers | None = None,
        angle: Numbers | None = None,
        bgr: bool | None = None,
    ) -> SearchResults:
        """What `find` gives, and the `top` likeliest different objects, named or not."""
        if top < 0:
            raise ValueError(f"top is {top}, but must be 0 or more")
        settings = Settings(min_score, thorough, mirrored, within, scale, angle)
        return self._search(photo, top, settings, bgr)

    def _search(
        self, photo: Picture, top: int, settings: Settings, bgr: bool | None
    ) -> SearchResults:
        text, has_refusal = self._native.search(native_picture(photo, bgr), top, settings)
        lists = json.loads(text)
        results = SearchResults(**{name: _detections(found) for name, found in lists.items()})
        if has_refusal and bgr is None and is_colour_array(photo):
            swapped = self._search(photo, 0, settings, True)
            if len(swapped.detections) > len(results.detections):
                warnings.warn(
                    "more is found with red and blue swapped; pass bgr=True for an array from "
                    "OpenCV, or bgr=False if its colours are right",
                    stacklevel=3,
                )
        return results

    def test(
        self,
        truth: Path,
        *,
        min_score: float | None = None,
        thorough: bool = False,
        mirrored: bool = False,
        within: Numbers | None = None,
        scale: Numbers | None = None,
        angle: Numbers | None = None,
    ) -> TestReport:
        """Scores the index on labelled photos, as `vote test` does.

        `truth` is a table with `photo` and `id`: a row for each object in each photo, and no id for
        a photo of nothing known. A photo that cannot be read is passed over with a warning.
        """
        settings = Settings(min_score, thorough, mirrored, within, scale, angle)
        return report_of(json.loads(self._native.test(truth, settings)))

    def add(
        self,
        pictures: Picture,
        id: str | None = None,
        *,
        meta: Path | Mapping[str, str] | None = None,
        replace: bool = False,
        to: str | None = None,
        bgr: bool = False,
    ) -> Change:
        """Adds a folder or a file, with a table as `meta`; or one picture under `id`, with a dict.

        An id that is taken is an error, unless `replace` is set. `to` adds views of a known object.

        >>> index = Index()
        >>> index.add("datasets/coins.png", "coins", meta={"from": "Pompeii"}).added
        1
        >>> index.find("datasets/coins.png")[0].meta
        {'from': 'Pompeii'}
        """
        if id is not None and to is not None:
            raise TypeError("give `id` for a new object or `to` for a known one, not both")
        is_named_by_file = id is None and not isinstance(meta, Mapping)
        if is_named_by_file and isinstance(pictures, str | os.PathLike):
            table = meta if isinstance(meta, str | os.PathLike) else None
            return _change(self._native.add_files([pictures], table, replace, to))
        name = to if id is None else id
        if name is None or isinstance(meta, str | os.PathLike):
            raise TypeError("a single picture needs an `id` or `to`, and any `meta` as a dict")
        picture, is_view = native_picture(pictures, bgr), to is not None
        return _change(self._native.add_picture(picture, name, dict(meta or {}), replace, is_view))

    def merge(self, *others: Index | Path) -> Change:
        """Takes in the pictures of other indexes, or saved ones. An id that two have is an error.

        >>> Index().merge(Index.build("datasets/coins.png"), Index.build("datasets/gallery")).total
        25
        """
        opened = [other if isinstance(other, Index) else Index.open(other) for other in others]
        return _change(self._native.merge([other._native for other in opened]))

    def remove(self, *ids: str) -> Change:
        """Removes objects, or raises `KeyError` and removes none."""
        return _change(self._native.remove(ids))

    def sync(
        self,
        *galleries: Path | Iterable[Path],
        meta: Path | None = None,
        prune: bool = False,
        dry_run: bool = False,
    ) -> Change:
        """Follows the added, changed, renamed and deleted files of folders.

        `prune` removes the pictures from elsewhere too. A `dry_run` only says what it would do.
        """
        return _change(self._native.sync(_paths(galleries), meta, prune, dry_run))

    def objects(self) -> list[KnownObject]:
        """The known objects, in order of id."""
        return [KnownObject(**fields) for fields in json.loads(self._native.objects())]

    def twins(self) -> list[list[str]]:
        """The groups of ids that have the same picture, or nearly."""
        return self._native.twins()

    def __contains__(self, id: object) -> bool:
        """Whether it has the object `id`."""
        return isinstance(id, str) and self._native.contains(id)

    def __len__(self) -> int:
        """The number of pictures."""
        return self._native.pictures()

    def __repr__(self) -> str:
        return f"<vote.Index of {len(self)} pictures>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Index.from_bytes(state["_native"]))

    @classmethod
    def _of(cls, native: _native.Index) -> Index:
        index = cls.__new__(cls)
        index._native = native
        return index


def _paths(galleries: Iterable[Path | Iterable[Path]]) -> list[Path]:
    lists = ([one] if isinstance(one, str | os.PathLike) else one for one in galleries)
    return [path for paths in lists for path in paths]


def _detections(found: list[dict[str, Any]]) -> list[Detection]:
    return [Detection(**fields) for fields in found]


def _change(text: str) -> Change:
    fields = json.loads(text)
    steps = tuple(Step(**step) for step in fields.pop("steps", ()))
    return Change(**fields, steps=steps)
