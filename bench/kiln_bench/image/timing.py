"""Times calls on arrays that are on the device, in the same way for Kiln and for CuPy."""

import time
from collections.abc import Callable
from statistics import median

from kiln_bench.image.entry import Gpu

BATCH_SECONDS = 0.005
SLOW_SECONDS = 0.1


def open_gpu(device: str) -> Gpu | None:
    """None without CuPy."""
    try:
        import cupy
        from cupyx.scipy import ndimage
    except ImportError:
        return None
    gpu = Gpu(cupy, ndimage, int(device.partition(":")[2] or 0))
    gpu.use()
    return gpu


def time_batch(gpu: Gpu | None, call: Callable[[], object], calls: int) -> float:
    """The seconds for each call. On a GPU, the host's part of one overlaps the work of the one before."""
    if gpu is None:
        began = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - began) / calls
    start, end = gpu.cupy.cuda.Event(), gpu.cupy.cuda.Event()
    if calls > 1:
        call()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(1e-3 * gpu.cupy.cuda.get_elapsed_time(start, end) / calls)


def time_calls(gpu: Gpu | None, call: Callable[[], object], repeats: int) -> list[float]:
    """For a call whose kernels are compiled. A slow one is timed once."""
    first = time_batch(gpu, call, 1)
    if first > SLOW_SECONDS:
        return [first]
    calls = min(int(BATCH_SECONDS / first) + 1, 20)
    return [time_batch(gpu, call, calls) for _ in range(repeats)]


def copy_rate(gpu: Gpu, elements: int, repeats: int) -> float:
    """The bytes read and written in a second by a copy within the device."""
    source = gpu.cupy.arange(elements, dtype="float32")
    target = gpu.cupy.empty_like(source)
    seconds = time_calls(gpu, lambda: target.data.copy_from_device_async(source.data, source.nbytes), repeats)
    return float(2 * source.nbytes / median(seconds))


def nominal_rate(gpu: Gpu) -> float:
    """The bytes in a second that the data sheet gives: the bus's width, twice in each cycle."""
    attributes = gpu.cupy.cuda.Device().attributes
    return float(2e3 * attributes["MemoryClockRate"] * attributes["GlobalMemoryBusWidth"] / 8)
