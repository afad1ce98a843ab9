"""Results that print in a line or two."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

_ITEMS_SHOWN = 4


class Brief:
    """For a dataclass with `repr=False`: numbers are rounded, and long lists only counted."""

    def __repr__(self: Any) -> str:
        shown = (field.name for field in dataclasses.fields(self) if field.repr)
        fields = ", ".join(f"{name}={_brief(getattr(self, name))}" for name in shown)
        return f"{type(self).__name__}({fields})"


def _brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, np.ndarray):
        return f"<{' x '.join(map(str, value.shape))} array>"
    if isinstance(value, list):
        is_long = len(value) > _ITEMS_SHOWN
        return f"<{len(value)} items>" if is_long else f"[{', '.join(map(_brief, value))}]"
    return repr(value)
