"""Names for the stubs of plugins."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> object: ...

class SupportsArray(Protocol):
    def __array__(self) -> Any: ...

ArrayT = TypeVar("ArrayT", bound=SupportsDLPack)

Real: TypeAlias = float | np.floating[Any] | np.integer[Any]
Numbers: TypeAlias = Real | list[Any] | tuple[Any, ...] | range
NumPyLike: TypeAlias = NDArray[Any] | Numbers
Array: TypeAlias = SupportsDLPack | SupportsArray | Numbers
Out: TypeAlias = SupportsDLPack | Sequence[SupportsDLPack | None] | None
Path: TypeAlias = str | os.PathLike[str]
DType: TypeAlias = np.dtype[Any] | type[np.generic | bool | int | float | complex]
Macros: TypeAlias = Mapping[str, object] | Path | None
Accuracy: TypeAlias = Literal["exact", "standard", "fast"] | None
Values: TypeAlias = dict[str, Any]
