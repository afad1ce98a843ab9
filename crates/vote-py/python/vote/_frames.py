"""From data frames to the columns that the native module takes. It decides what they mean."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._inputs import NativeRows

#: Its `float64`s, or its cells.
NativeColumn: TypeAlias = bytes | list[object]
NativeFrame: TypeAlias = list[tuple[str, NativeColumn]]
NativeInputs: TypeAlias = NativeRows | NativeFrame

#: Past this, a float has lost digits of an id.
_EXACT = 2**53


@dataclass(frozen=True)
class Target:
    """What is to be learned."""

    name: str
    #: None for measurements.
    classes: list[str]
    #: `uint32`s for classes, and otherwise `float64`s, as the weights are.
    labels: bytes
    weights: bytes | None


def is_frame(rows: object) -> bool:
    """Whether it is a table of pandas, Polars or Arrow."""
    return hasattr(type(rows), "columns") and len(getattr(rows, "shape", ())) == 2


def has_text_names(frame: Any) -> bool:
    """Only pandas allows others."""
    return not hasattr(frame, "iloc") or all(isinstance(name, str) for name in frame.columns)


def native_frame(frame: Any) -> NativeFrame:
    return [(name, _native_column(column)) for name, column in _columns(frame)]


def unnamed_frame(rows: Any) -> NativeFrame:
    """The columns of an array of anything, to be matched by position."""
    array = rows if isinstance(rows, np.ndarray) else np.array(rows, object)
    if array.ndim != 2:
        raise ValueError(f"expected rows of columns, not an array of {array.shape}")
    return [("", column.tolist()) for column in array.T]


def categorical_columns(frame: Any) -> list[str]:
    kinds = ("category", "categorical", "enum", "dictionary")
    return [name for name, column in _columns(frame) if _kind(column).startswith(kinds)]


def _columns(frame: Any) -> list[tuple[str, Any]]:
    if hasattr(type(frame), "column_names"):
        return list(zip(frame.column_names, frame.columns, strict=True))
    if hasattr(type(frame), "get_columns"):
        return [(column.name, column) for column in frame.get_columns()]
    return [(str(name), column) for name, column in frame.items()]


def _kind(column: Any) -> str:
    return str(column.dtype if hasattr(type(column), "dtype") else column.type).lower()


def _native_column(column: Any) -> NativeColumn:
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        numbers = column.to_numpy()
        if dtype.kind == "f" or np.abs(numbers).max(initial=0) <= _EXACT:
            return bytes(numbers.astype(np.float64, copy=False).tobytes())
    if hasattr(type(column), "to_pylist"):
        cells: list[Any] = column.to_pylist()
    else:
        cells = column.to_list()
    if _kind(column).startswith(("timedelta", "duration")):
        return [cell.total_seconds() if hasattr(cell, "total_seconds") else None for cell in cells]
    return cells
