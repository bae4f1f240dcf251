"""Just reading and writing a reconstruction's bytes, in the fastest way that is known for the folder."""

import ctypes
import mmap
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

HUGE_PAGE = 2 << 20
WINDOW = 4 * HUGE_PAGE
MADV_COLLAPSE = 25
MAP_FIXED = 0x10
WAYS = ("pwrite", "mmap", "mmap with huge pages")

# Unlike the module mmap, calls through ctypes let other threads run.
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


@contextmanager
def mapped(file: int, size: int) -> Iterator[int]:
    """The address of the file, on the boundary of a huge page."""
    room = libc.mmap(None, size + HUGE_PAGE, 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
    access = mmap.PROT_READ | mmap.PROT_WRITE
    try:
        yield libc.mmap(room + -room % HUGE_PAGE, size, access, mmap.MAP_SHARED | MAP_FIXED, file, 0)
    finally:
        libc.munmap(room, size + HUGE_PAGE)


def on_threads(threads: int, count: int, work: Callable[[int, bytearray], None]) -> None:
    """Each thread has a buffer of its own, which stays in its cache as far as it can."""
    indices, lock = iter(range(count)), threading.Lock()
    noise = np.random.default_rng(0).bytes(HUGE_PAGE)

    def serve(_: int) -> None:
        buffer = bytearray(noise)
        while True:
            with lock:
                index = next(indices, None)
            if index is None:
                return
            work(index, buffer)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(serve, range(threads)))


def move_bytes(source: Path, read_bytes: int, write_bytes: int, way: str, threads: int) -> float:
    """Seconds to read the start of `source`, and meanwhile to write a new file beside it."""
    windows = -(-write_bytes // WINDOW)
    share = -(-read_bytes // windows)
    target = source.with_name("baseline.raw")
    start = time.perf_counter()
    with source.open("rb") as reading, target.open("w+b") as writing:
        file = writing.fileno()
        os.ftruncate(file, windows * WINDOW)
        with mapped(file, windows * WINDOW) as address:

            def move_window(index: int, buffer: bytearray) -> None:
                end = (index + 1) * share
                for offset in range(index * share, end, HUGE_PAGE):
                    os.preadv(reading.fileno(), [memoryview(buffer)[: end - offset]], offset)
                pages = range(index * WINDOW, (index + 1) * WINDOW, HUGE_PAGE)
                if way == "pwrite":
                    for offset in pages:
                        os.pwrite(file, buffer, offset)
                    return
                if way == "mmap with huge pages":
                    for offset in pages:
                        ctypes.memset(address + offset, 0, 1)
                    libc.madvise(address + pages.start, WINDOW, MADV_COLLAPSE)
                for offset in pages:
                    ctypes.memmove(
                        address + offset, ctypes.byref(ctypes.c_char.from_buffer(buffer)), HUGE_PAGE
                    )
                libc.madvise(address + pages.start, WINDOW, mmap.MADV_DONTNEED)

            on_threads(threads, windows, move_window)
    seconds = time.perf_counter() - start
    target.unlink()
    return seconds


def try_ways(source: Path, read_bytes: int, write_bytes: int) -> dict[tuple[str, int], float]:
    """Bytes written a second, for each way and count of threads, on the first half GiB."""
    part = min(1, 2**29 / write_bytes)
    sizes = int(part * read_bytes), int(part * write_bytes)
    cores = len(os.sched_getaffinity(0))
    counts = {max(cores // 2, 1), cores}
    return {
        (way, count): sizes[1] / move_bytes(source, *sizes, way, count) for way in WAYS for count in counts
    }
