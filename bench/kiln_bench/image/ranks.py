"""The rows for the median and morphology."""

from typing import Any

from kiln_bench.image.entry import Entry, Gpu, Image
from kiln_bench.image.measuring import pores


class HalvedImage(Image):
    """For a row on which CuPy is slow."""

    def side(self, size: int) -> int:
        return max(super().side(size) // 2, 1)


def median(label: str, size: int | list[int], image: Image) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        return gpu.ndimage.median_filter(array, size)

    return Entry(f"median, {label}", "image.median", {"size": size}, peer, {"image": image}, tolerance=0)


def ball(gpu: Gpu, radius: int) -> Any:
    offsets = gpu.cupy.indices((2 * radius + 1,) * 3) - radius
    return (offsets**2).sum(axis=0) <= radius**2


def closing_of_mask(radius: int) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        return gpu.ndimage.binary_closing(array, ball(gpu, radius))

    inputs = {"image": Image("bool", make=pores)}
    return Entry(f"close, mask, ball {radius}", "image.close", {"radius": radius}, peer, inputs, tolerance=0)


def erosion_by_ball(radius: int) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        return gpu.ndimage.grey_erosion(array, footprint=ball(gpu, radius))

    return Entry(f"erode, ball {radius}", "image.erode", {"radius": radius}, peer, tolerance=0)


def erosion_by_box(size: int) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        return gpu.ndimage.grey_erosion(array, size)

    return Entry(f"erode, box {size}", "image.erode", {"size": size}, peer, tolerance=0)


ENTRIES = [
    median("size 3", 3, Image()),
    median("size 3, uint16", 3, Image("uint16")),
    median("size 3, odd side", 3, Image(margin=1)),
    median("size 5", 5, HalvedImage()),
    *(median(f"size {size}, plane", size, Image(rank=2)) for size in (3, 5, 7)),
    *(erosion_by_ball(radius) for radius in (3, 7)),
    *(erosion_by_box(size) for size in (3, 31)),
    closing_of_mask(3),
]
