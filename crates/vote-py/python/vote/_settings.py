"""How a photo is searched, in the form that the native module takes."""

from __future__ import annotations

from collections.abc import Iterable

Numbers = Iterable[float]


class Settings:
    def __init__(
        self,
        min_score: float | None,
        thorough: bool,
        mirrored: bool,
        within: Numbers | None,
        scale: Numbers | None,
        angle: Numbers | None,
    ) -> None:
        self.min_score, self.thorough, self.mirrored = min_score, thorough, mirrored
        self.within = _listed("within", within, "x", "y", "width", "height")
        self.scale = _listed("scale", scale, "least", "greatest")
        self.angle = _listed("angle", angle, "from", "to")


def _listed(name: str, numbers: Numbers | None, *parts: str) -> list[float] | None:
    if numbers is None:
        return None
    problem = f"{name} is {numbers!r}, but must be ({', '.join(parts)})"
    if isinstance(numbers, str | bytes) or not isinstance(numbers, Iterable):
        raise TypeError(problem)
    listed = [float(number) for number in numbers]
    if len(listed) != len(parts):
        raise ValueError(problem)
    return listed
