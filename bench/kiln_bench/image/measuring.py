"""The rows for histograms, connected components and regions."""

from typing import Any

import numpy as np

from kiln_bench.image.entry import Array, Entry, Gpu, Image


def smooth_noise(random: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Uniform noise on a grid eight times as coarse, interpolated along each axis."""
    field = random.random([side // 8 + 2 for side in shape], np.float32)
    for axis in reversed(range(len(shape))):
        cells, steps = np.divmod(np.arange(shape[axis]), 8)
        lower = field.take(cells, axis)
        field = np.diff(field, axis=axis).take(cells, axis)
        field *= (steps / np.float32(8)).astype(np.float32).reshape(-1, *[1] * (len(shape) - axis - 1))
        field += lower
    return field


def pores(random: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
    """About a third of the volume, most of it one component."""
    return (smooth_noise(random, shape) > 0.57).astype(dtype)


def grains(random: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
    """About a fiftieth of the volume, in small components."""
    return (smooth_noise(random, shape) > 0.82).astype(dtype)


def speckles(random: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
    """The hardest case: independent elements, just dense enough to connect through their faces."""
    return (random.integers(0, 256, shape, np.uint8) < 80).astype(dtype)


def cells(_: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
    """Labelled cubes with a side of 17, which fill the volume."""
    counts = [-(-side // 17) for side in shape]
    labels = np.arange(1, np.prod(counts) + 1, dtype=dtype).reshape(counts)
    return np.asarray(labels[np.ix_(*(np.arange(side) // 17 for side in shape))])


def count_of_measured(gpu: Gpu, labels: Any, image: Any) -> Any:
    """The sums behind three columns. The functions of CuPy's ndimage take a pass for each label."""
    labels, image = labels.ravel(), image.ravel()
    sums = [gpu.cupy.bincount(labels, weights) for weights in (None, image, image * image)]
    return gpu.cupy.count_nonzero(sums[0][1:])


def histogram(name: str, image: Image, ends: list[int] | None) -> Entry:
    return Entry(
        f"histogram, {name}",
        "image.histogram",
        {"bins": 256, "range": ends},
        lambda gpu, array: gpu.cupy.histogram(array, 256, ends)[0],
        {"image": image},
        # Without a range, CuPy's edges may differ from NumPy's in the last bit.
        tolerance=0 if ends else 1e-4,
        reports_bandwidth=ends is not None,
    )


def label(name: str, image: Image, connectivity: int = 1) -> Entry:
    structure = np.abs(np.indices((3, 3, 3)) - 1).sum(axis=0) <= connectivity
    return Entry(
        f"label, {name}",
        "image.label",
        {"connectivity": connectivity},
        lambda gpu, array: gpu.ndimage.label(array, structure)[0],
        {"image": image},
        tolerance=0,
    )


ENTRIES = [
    histogram("float32", Image(), [0, 1]),
    histogram("float32, own range", Image(), None),
    histogram("uint16", Image("uint16"), [0, 65536]),
    label("pores", Image("bool", make=pores)),
    label("pores, corners", Image("bool", make=pores), 3),
    label("grains", Image("bool", make=grains)),
    label("speckles", Image("bool", make=speckles)),
    Entry(
        "regions, cells",
        "image.regions",
        {},
        count_of_measured,
        {"labels": Image("int32", make=cells), "image": Image()},
        tolerance=0,
        value="count",
    ),
]
