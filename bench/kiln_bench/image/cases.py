"""Times image operations through the Python package beside CuPy, and checks that the two agree."""

import importlib
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median
from typing import Any

from kiln_bench.command import BenchError, Kiln, positive
from kiln_bench.figures import Figure
from kiln_bench.image import filters, measuring, points, ranks, timing
from kiln_bench.image.entry import Entry, Gpu, Image

ENTRIES = [
    *points.ENTRIES,
    *filters.ENTRIES,
    *ranks.ENTRIES,
    *measuring.ENTRIES,
]


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--image-size", type=positive, default=512, help="the side of a volume in the case `image`")
    add("--image-rows", nargs="+", default=[""], help="only the rows whose names begin with one of these")


def import_package(kiln: Kiln) -> Any:
    """The one that was built with the program, or else an installed one."""
    sys.path.insert(0, str(kiln.program.parents[1] / "python"))
    try:
        return importlib.import_module("kiln")
    except ImportError as error:
        raise BenchError(f"{error}; is the Python package built for this Python?") from error


def relative_difference(cupy: Any, ours: Any, theirs: Any) -> float:
    """The largest difference, over the peer's largest value."""
    ours, theirs = cupy.asarray(ours), cupy.asarray(theirs)
    if ours.shape != theirs.shape:
        return float("inf")
    ours, theirs = ours.ravel(), theirs.ravel()
    part = 1 << 24
    differences, magnitudes = [], []
    for start in range(0, ours.size, part):
        expected = theirs[start : start + part].astype("float64")
        differences.append(abs(ours[start : start + part] - expected).max())
        magnitudes.append(abs(expected).max())
    return float(cupy.stack(differences).max() / (cupy.stack(magnitudes).max() or 1))


@dataclass
class Row:
    entry: Entry
    inputs: dict[str, Any]
    package: Any
    device: str
    gpu: Gpu | None
    bytes_moved: int = 0
    difference: float = 0
    fault: str = ""

    def ours(self) -> Any:
        plugin, op = self.entry.op.split(".")
        function = getattr(getattr(self.package, plugin), op)
        result = function(
            **self.inputs, **self.entry.params, device=self.device, return_values=bool(self.entry.value)
        )
        if self.entry.value:
            return result[1][self.entry.value]
        return result[0] if isinstance(result, tuple) else result

    def theirs(self) -> Any:
        return self.entry.peer and self.entry.peer(self.gpu, *self.inputs.values())

    def check(self) -> None:
        """The first calls, which also compile."""
        if self.gpu:
            self.gpu.use()
        try:
            result = self.ours()
        except self.package.Error as error:
            self.fault = str(error)
            return
        written = getattr(result, "nbytes", 0)
        read = sum(array.nbytes for array in self.inputs.values())
        self.bytes_moved = written + (read if self.entry.reads_all else written)
        if self.gpu and self.entry.peer:
            self.difference = relative_difference(self.gpu.cupy, result, self.theirs())
            if not self.difference <= self.entry.tolerance:
                self.fault = f"differs from CuPy's result by {self.difference:.2g} of the largest value"

    def measure(self, rates: dict[str, float], repeats: int) -> Iterator[Figure]:
        name = f"image/{self.entry.name}/{next(iter(self.inputs.values())).shape[-1]}"
        seconds = timing.time_calls(self.gpu, self.ours, repeats)
        yield Figure(name, "ms", 1e3 * median(seconds), {"seconds": seconds})
        if self.gpu is None:
            return
        if self.entry.reports_bandwidth:
            rate = self.bytes_moved / median(seconds)
            details = {"bytes_per_second": rate}
            yield Figure(f"{name}/bandwidth", "% of a copy's", 100 * rate / rates["copy"], details)
            yield Figure(f"{name}/nominal", "% of the bus's", 100 * rate / rates["nominal"], details)
        if self.entry.peer:
            seconds = timing.time_calls(self.gpu, self.theirs, repeats)
            peer = f"CuPy {self.gpu.cupy.__version__}"
            facts = {"seconds": seconds, "difference": self.difference}
            yield Figure(name, "ms", 1e3 * median(seconds), facts, measured_peer=peer)


def checked_rows(entries: list[Entry], package: Any, device: str, gpu: Gpu | None, size: int) -> list[Row]:
    """Making inputs and compiling take far longer than the timings, so they use all cores."""

    def array_of(source: Image) -> Any:
        if gpu is None:
            return source.array(size)
        gpu.use()
        return gpu.cupy.asarray(source.array(size))

    sources = list({source for entry in entries for source in entry.inputs.values()})
    threads = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(threads) as pool:
        arrays = dict(zip(sources, pool.map(array_of, sources), strict=True))
    rows = [
        Row(entry, {port: arrays[source] for port, source in entry.inputs.items()}, package, device, gpu)
        for entry in entries
    ]
    # A row's results and the peer's temporary arrays may be those of a dozen volumes.
    room = gpu.cupy.cuda.Device().mem_info[0] // (12 * 4 * size**3) if gpu else 1
    with ThreadPoolExecutor(max(min(threads, room), 1)) as pool:
        list(pool.map(Row.check, rows))
    return rows


def image(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    entries = [entry for entry in ENTRIES if entry.name.startswith(tuple(options.image_rows))]
    if not entries:
        raise BenchError(f"no row's name begins with {' or '.join(options.image_rows)}")
    package = import_package(kiln)
    device = package.default_device() if options.device == "auto" else options.device
    gpu = None if device == "cpu" else timing.open_gpu(device)
    if gpu is None and device != "cpu":
        raise BenchError("arrays on a GPU need CuPy; install it, or give --device cpu")
    if gpu:
        kiln.device_name = gpu.cupy.cuda.runtime.getDeviceProperties(gpu.index)["name"].decode()
    elif kiln.device_name == Kiln.device_name:
        kiln.device_name = "the CPU"

    rows = checked_rows(entries, package, device, gpu, options.image_size)
    rates = {}
    if gpu:
        rates["copy"] = timing.copy_rate(gpu, options.image_size**3, options.repeats)
        rates["nominal"] = timing.nominal_rate(gpu)
        nominal = {"the bus": rates["nominal"] / 1e9}
        yield Figure(f"image/copy/{options.image_size}", "GB/s", rates["copy"] / 1e9, peers=nominal)
    for row in rows:
        if not row.fault:
            yield from row.measure(rates, options.repeats)
        row.inputs.clear()

    package.clear_caches()
    if gpu:
        gpu.cupy.get_default_memory_pool().free_all_blocks()
    if faults := [f"{row.entry.name}: {row.fault}" for row in rows if row.fault]:
        raise BenchError("\n".join(faults))


CASES = {"image": image}
