"""What a row of the image benchmarks says: an operation of Kiln's, its inputs, and CuPy's way to the same."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kiln_bench.command import Json

Array = NDArray[Any]


def noise(random: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
    """Uniform on [0, 1), or over an integer type's range."""
    if np.issubdtype(dtype, np.integer):
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, np.dtype(dtype), True)
    return random.random(shape, np.float32).astype(dtype, copy=False)


@dataclass(frozen=True)
class Image:
    """An input. Rows that name equal images share one array."""

    dtype: str = "float32"
    rank: int = 3  # A volume's side is --image-size; a plane's is 16 times that.
    margin: int = 0  # Taken off the side, as for an odd width.
    seed: int = 0
    make: Callable[[np.random.Generator, tuple[int, ...], str], Array] = noise

    def side(self, size: int) -> int:
        return (size if self.rank == 3 else 16 * size) - self.margin

    def array(self, size: int) -> Array:
        return self.make(np.random.default_rng(self.seed), (self.side(size),) * self.rank, self.dtype)


@dataclass(frozen=True)
class Gpu:
    """CuPy's modules, which rows get as an argument so that they can be listed without it."""

    cupy: Any
    ndimage: Any
    index: int = 0

    def use(self) -> None:
        """Makes it the calling thread's device."""
        self.cupy.cuda.Device(self.index).use()


@dataclass(frozen=True)
class Entry:
    name: str  # The figure is image/NAME/SIDE.
    op: str
    params: Json
    peer: Callable[..., Any] | None  # Takes a Gpu, then the inputs in order, and returns the result.
    inputs: Mapping[str, Image] = field(default_factory=lambda: {"image": Image()})  # By port.
    tolerance: float = 1e-5  # Of the largest difference from the peer, over the peer's largest value.
    value: str = ""  # Compares this one of the step's values, and not its first output.
    reports_bandwidth: bool = False  # Adds its bytes' rate, as shares of a copy's and of the bus's.
    reads_all: bool = True  # If false, it reads only as many bytes as it writes.
