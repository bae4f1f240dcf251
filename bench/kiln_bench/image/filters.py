"""The rows for linear filters."""

from typing import Any

from kiln_bench.image.entry import Entry, Gpu, Image


def gaussian(label: str, sigma: float | list[float], image: Image) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        return gpu.ndimage.gaussian_filter(array, sigma, output="float32")

    return Entry(
        f"gaussian, {label}",
        "image.gaussian",
        {"sigma": sigma},
        peer,
        {"image": image},
        reports_bandwidth=True,
    )


def magnitude(gpu: Gpu, components: list[Any]) -> Any:
    z, y, x = components
    return gpu.cupy.sqrt(z * z + y * y + x * x)


ENTRIES = [
    *(gaussian(f"sigma {sigma}", sigma, Image()) for sigma in (1, 2, 4, 10)),
    gaussian("sigma 2, uint16", 2, Image("uint16")),
    gaussian("sigma 2, odd side", 2, Image(margin=1)),
    gaussian("sigma 2, each slice", [0, 2, 2], Image()),
    gaussian("sigma 2, plane", 2, Image(rank=2)),
    Entry("uniform, size 5", "image.uniform", {"size": 5}, lambda gpu, a: gpu.ndimage.uniform_filter(a, 5)),
    Entry("gradient, central", "image.gradient", {}, lambda gpu, a: magnitude(gpu, gpu.cupy.gradient(a))),
    Entry(
        "gradient, sobel",
        "image.gradient",
        {"method": "sobel"},
        lambda gpu, a: magnitude(gpu, [gpu.ndimage.sobel(a, axis) for axis in range(3)]),
    ),
    Entry(
        "gradient, sigma 2",
        "image.gradient",
        {"sigma": 2},
        lambda gpu, a: gpu.ndimage.gaussian_gradient_magnitude(a, 2),
    ),
    Entry("laplace", "image.laplace", {}, lambda gpu, a: gpu.ndimage.laplace(a)),
]
