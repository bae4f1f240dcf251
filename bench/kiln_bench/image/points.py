"""The rows for element-wise operations and geometry."""

from typing import Any

from kiln_bench.image.entry import Entry, Gpu, Image


def corrected(gpu: Gpu, a: Any, b: Any, c: Any) -> Any:
    return (a - b) / gpu.cupy.maximum(c - b, 1e-6)


def transposed(gpu: Gpu, image: Any) -> Any:
    return gpu.cupy.ascontiguousarray(image.T)


def binned(_: Gpu, image: Any) -> Any:
    return image.reshape([part for size in image.shape for part in (size // 2, 2)]).mean(axis=(1, 3, 5))


def resize_entry(name: str, scale: float, order: int) -> Entry:
    """scikit-image's recipe, without its clipping."""

    def peer(gpu: Gpu, image: Any) -> Any:
        if scale < 1:
            image = gpu.ndimage.gaussian_filter(image, (1 / scale - 1) / 2, mode="mirror")
        return gpu.ndimage.zoom(image, scale, order=order, mode="mirror", grid_mode=True)

    return Entry(name, "image.resize", {"scale": scale, "order": order, "clip": False}, peer, tolerance=1e-4)


ENTRIES = [
    Entry(
        "expression",
        "image.expression",
        {"expression": "(a - b) / max(c - b, 1e-6)"},
        corrected,
        inputs={"a": Image(), "b": Image(seed=1), "c": Image(seed=2)},
        reports_bandwidth=True,
    ),
    Entry("transpose", "image.transpose", {}, transposed, tolerance=0, reports_bandwidth=True),
    Entry(
        "transpose-uint8",
        "image.transpose",
        {},
        transposed,
        inputs={"image": Image("uint8")},
        tolerance=0,
        reports_bandwidth=True,
    ),
    Entry("bin", "image.bin", {"factor": 2}, binned, reports_bandwidth=True),
    resize_entry("resize-half", 0.5, 1),
    resize_entry("resize-linear", 1.25, 1),
    resize_entry("resize-cubic", 1.25, 3),
]
