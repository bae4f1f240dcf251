"""The rows for element-wise operations and geometry."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kiln_bench.command import Json
from kiln_bench.image.entry import Entry, Gpu, Image

FLOATS, ODD, BYTES, COUNTS = Image(), Image(margin=1), Image("uint8"), Image("uint16")


def row(name: str, params: Json, peer: Callable[..., Any], image: Image, tolerance: float = 0) -> Entry:
    """The name's first word is the operation."""
    op = f"image.{name.partition(',')[0]}"
    return Entry(name, op, params, peer, {"image": image}, tolerance, reports_bandwidth=True)


def correction(name: str, a: Image, b: Image, c: Image) -> Entry:
    def peer(gpu: Gpu, a: Any, b: Any, c: Any) -> Any:
        return (a - b) / gpu.cupy.maximum(c - b, 1e-6)

    params = {"expression": "(a - b) / max(c - b, 1e-6)"}
    return Entry(name, "image.expression", params, peer, {"a": a, "b": b, "c": c}, reports_bandwidth=True)


def to_bytes(gpu: Gpu, image: Any) -> Any:
    return gpu.cupy.rint(image * 255).clip(0, 255).astype("uint8")


def stretched(gpu: Gpu, image: Any) -> Any:
    return ((image.clip(1000, 60000).astype("float64") - 1000) / 59000 * 255).astype("uint8")


def crop(name: str, start: int, step: int, image: Image) -> Entry:
    def peer(_: Gpu, array: Any) -> Any:
        return array[(slice(start, -start, step),) * array.ndim].copy()

    return replace(row(name, {"start": start, "stop": -start, "step": step}, peer, image), reads_all=False)


def pad(name: str, width: int, mode: str, image: Image) -> Entry:
    return row(name, {"width": width, "mode": mode}, lambda gpu, a: gpu.cupy.pad(a, width, mode), image)


def transpose(name: str, axes: list[int], image: Image) -> Entry:
    return row(name, {"axes": axes}, lambda _, array: array.transpose(axes).copy(), image)


def binning(name: str, factor: int, image: Image) -> Entry:
    def peer(_: Gpu, array: Any) -> Any:
        blocks = array.reshape([part for size in array.shape for part in (size // factor, factor)])
        return blocks.mean(axis=(1, 3, 5), dtype="float32")

    return row(name, {"factor": factor}, peer, image, 1e-6)


def resize(name: str, scale: float, order: int, image: Image) -> Entry:
    def peer(gpu: Gpu, array: Any) -> Any:
        """scikit-image's recipe, without its clipping."""
        if scale < 1:
            array = gpu.ndimage.gaussian_filter(array, (1 / scale - 1) / 2, mode="mirror")
        return gpu.ndimage.zoom(array, scale, order=order, mode="mirror", grid_mode=True)

    return row(name, {"scale": scale, "order": order, "clip": False}, peer, image, 1e-4)


ENTRIES = [
    correction("expression", FLOATS, Image(seed=1), Image(seed=2)),
    row("convert, to uint8", {"dtype": "uint8", "scale": 255}, to_bytes, FLOATS),
    row("convert, from uint16", {"dtype": "float32"}, lambda _, array: array.astype("float32"), COUNTS),
    row("rescale, uint16 to uint8", {"in_range": [1000, 60000], "dtype": "uint8"}, stretched, COUNTS),
    row("threshold", {"above": 0.5}, lambda _, array: array > 0.5, FLOATS),
    crop("crop", 5, 1, FLOATS),
    crop("crop, uint8", 5, 1, BYTES),
    pad("pad", 5, "symmetric", FLOATS),
    pad("pad, uint8", 5, "constant", BYTES),
    transpose("transpose", [2, 1, 0], FLOATS),
    transpose("transpose, odd side", [2, 1, 0], ODD),
    transpose("transpose, uint8", [2, 1, 0], BYTES),
    transpose("transpose, rows kept", [1, 0, 2], FLOATS),
    binning("bin", 2, FLOATS),
    binning("bin, uint16", 2, COUNTS),
    resize("resize, half", 0.5, 1, FLOATS),
    resize("resize, linear", 1.25, 1, FLOATS),
    resize("resize, cubic", 1.25, 3, FLOATS),
]
