"""How an index did on labelled photos."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._brief import Brief


@dataclass(frozen=True)
class Tally:
    """How the answers for some photos compare with the truth."""

    #: The indexed objects that the photos show, and those of them that were named.
    objects: int
    found: int
    #: The photos that show any such object, and those whose first answer is not in the photo.
    known: int
    first_wrong: int
    #: The photos in which nothing indexed is in view, and those that got a name.
    unknown: int
    unknown_named: int


@dataclass(frozen=True, repr=False)
class Shares(Brief):
    """From 0 to 1, at one least score. A share is None if there was nothing to count."""

    min_score: float
    found: float | None
    first_wrong: float | None
    unknown_named: float | None
    counts: Tally


@dataclass(frozen=True)
class Named:
    """An object that a search put forward."""

    id: str
    score: float


@dataclass(frozen=True)
class WrongName:
    """A photo whose first answer is not in it."""

    photo: str
    shown: list[str]
    named: Named
    #: Whether what it shows had been left out of the index.
    left_out: bool


@dataclass(frozen=True)
class Miss:
    """An indexed object that a photo shows, and that was not named."""

    photo: str
    id: str
    #: The object itself with too low a score, or a likelier one that is not in the photo.
    nearest: Named | None


@dataclass(frozen=True, repr=False)
class TestReport(Shares):
    """What `Index.test` gives. Its unknowns include the photos whose objects were left out."""

    photos: int
    #: Of only the searches with a photo's objects left out of the index.
    left_out: Tally
    #: What some least scores would give, the chosen one among them.
    by_min_score: list[Shares]
    #: The surest first.
    wrong_names: list[WrongName]
    #: By the falling score of what came nearest.
    misses: list[Miss]


def report_of(fields: dict[str, Any]) -> TestReport:
    for shares in (fields, *fields["by_min_score"]):
        shares["counts"] = Tally(**shares["counts"])
    for wrong in fields["wrong_names"]:
        wrong["named"] = Named(**wrong["named"])
    for miss in fields["misses"]:
        miss["nearest"] = miss["nearest"] and Named(**miss["nearest"])
    for name, kind in (("by_min_score", Shares), ("wrong_names", WrongName), ("misses", Miss)):
        fields[name] = [kind(**item) for item in fields[name]]
    fields["left_out"] = Tally(**fields["left_out"])
    return TestReport(**fields)
