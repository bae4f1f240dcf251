"""The rows for histograms and connected components."""

import numpy as np

from kiln_bench.image.entry import Array, Entry, Image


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


def histogram(name: str, image: Image, ends: list[int] | None) -> Entry:
    return Entry(
        f"histogram/{name}",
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
        f"label/{name}",
        "image.label",
        {"connectivity": connectivity},
        lambda gpu, array: gpu.ndimage.label(array, structure)[0],
        {"image": image},
        tolerance=0,
    )


ENTRIES = [
    histogram("float32", Image(), [0, 1]),
    histogram("float32_own_range", Image(), None),
    histogram("uint16", Image("uint16"), [0, 65536]),
    label("pores", Image("bool", make=pores)),
    label("pores_corners", Image("bool", make=pores), 3),
    label("grains", Image("bool", make=grains)),
    label("speckles", Image("bool", make=speckles)),
]
