"""Times CuPy on arrays that are on the device, with its events. Results come from its warm memory pool."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from kiln_bench.image.entry import Array, Gpu


def open_gpu() -> Gpu | None:
    """None without CuPy, or without a GPU for it."""
    try:
        import cupy
        from cupyx.scipy import ndimage

        cupy.cuda.runtime.getDeviceCount()
    except (ImportError, RuntimeError):
        return None
    return Gpu(cupy, ndimage)


def time_calls(gpu: Gpu, call: Callable[[], Any], repeats: int) -> list[float]:
    """Leaves out a first call, which compiles and fills the pool."""
    start, end = gpu.cupy.cuda.Event(), gpu.cupy.cuda.Event()
    seconds = []
    for _ in range(repeats + 1):
        start.record()
        call()
        end.record()
        end.synchronize()
        seconds.append(1e-3 * gpu.cupy.cuda.get_elapsed_time(start, end))
    return seconds[1:]


def copy_rate(gpu: Gpu, elements: int, repeats: int) -> float:
    """The bytes read and written in a second by a copy within the device."""
    source = gpu.cupy.arange(elements, dtype="float32")
    target = gpu.cupy.empty_like(source)
    seconds = time_calls(gpu, lambda: target.data.copy_from_device_async(source.data, source.nbytes), repeats)
    return float(2 * source.nbytes / median(seconds))


def time_and_compare(
    gpu: Gpu, peer: Callable[..., Any], inputs: Sequence[Array], ours: Array, repeats: int
) -> tuple[list[float], float]:
    """The peer's times, and its largest difference from `ours` over its largest value."""
    arrays = [gpu.cupy.asarray(array) for array in inputs]
    seconds = time_calls(gpu, lambda: peer(gpu, *arrays), repeats)
    theirs = gpu.cupy.asarray(peer(gpu, *arrays), dtype="float64")
    if theirs.shape != ours.shape:
        return seconds, float("inf")
    return seconds, float(abs(gpu.cupy.asarray(ours) - theirs).max() / (abs(theirs).max() or 1))
