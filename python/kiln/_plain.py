"""Turns arguments into the few kinds of value that the engine knows."""

import math
import numbers
import operator
import os
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, SupportsIndex

from kiln import _engine
from kiln._errors import InputError

# Enough for any list of points, and far less than a volume, whose list would fill the memory.
_MOST_ELEMENTS = 1 << 22


def simplify(value: Any, argument: str) -> object:
    """One step towards None, bool, int, float, str, list and dict. The C++ half takes those itself."""
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return float(value)
    if hasattr(value, "tolist") and not isinstance(value, type):
        shape = tuple(getattr(value, "shape", ()))
        if math.prod(shape) > _MOST_ELEMENTS:
            raise InputError(f"'{argument}' takes no array of shape {shape}; only an operation's inputs do")
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    if dtype := _name_of_dtype(value):
        return dtype
    raise InputError(f"'{argument}' must be a number, a text, a path or a list, not {value!r}")


def _name_of_dtype(value: Any) -> str | None:
    import numpy as np

    if type(value).__module__ == "torch":
        return str(value).removeprefix("torch.") if type(value).__name__ == "dtype" else None
    if not isinstance(value, type | np.dtype):
        return None
    dtype = np.dtype(value)
    return dtype.name if dtype.kind in "biufc" else None


def bytes_of(memory: SupportsIndex | str | None) -> int:
    """0 for no cap."""
    if memory is None:
        return 0
    if isinstance(memory, float):
        memory = f"{memory:.0f}"
    count = _engine.parse_bytes(str(operator.index(memory) if isinstance(memory, SupportsIndex) else memory))
    if count == 0:
        raise InputError(f"'memory' must be a number of bytes, or a size such as '256M', not {memory!r}")
    return count
