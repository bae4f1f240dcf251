"""The cases of bench/run in which files take most of the time."""

import shutil
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from statistics import median

from kiln_bench.command import ROOT, BenchError, Json, Kiln, Run, positive
from kiln_bench.figures import Figure
from kiln_bench.files import baseline, scans

FBP = "tomo_fbp.yaml"
PAGANIN_AND_STRIPES = {
    "paganin": "true",
    "stripes": "true",
    "energy": 25,
    "distance": 0.1,
    "delta_beta": 100,
    "pixel_size": 2e-6,
}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--command-slices", type=positive, default=2048, help="for the case `command`")
    add("--chunked-frames", type=positive, default=256, help="for the case `chunked`")


def median_run(kiln: Kiln, repeats: int, config: str, variables: Json, arguments: Sequence[str] = ()) -> Run:
    """From scan.h5 to a new file. A run that had to compile is not counted."""
    runs: list[Run] = []
    files = {"input": "scan.h5", "output": "volume.h5"}
    for attempt in range(repeats + 1):
        run = kiln.run(ROOT / "configs" / config, files | variables, arguments=arguments)
        (kiln.folder / files["output"]).unlink()
        if attempt > 0 or run.report["cache"]["misses"] == 0:
            runs.append(run)
        if len(runs) == repeats:
            break
    return sorted(runs, key=lambda run: run.wall_seconds)[repeats // 2]


def time_figure(name: str, run: Run) -> Figure:
    return Figure(f"command/{name}", "s", run.wall_seconds, {"report": run.report})


def command(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size, slices, repeats = options.size, options.command_slices, options.repeats
    read_bytes, write_bytes = 2 * size**2 * slices, 4 * size**2 * slices
    if shutil.disk_usage(kiln.folder).free < 1.02 * (read_bytes + write_bytes):
        raise BenchError(f"this needs {(read_bytes + write_bytes) / 2**30:.0f} GiB; lower --command-slices")
    scan = scans.write_exchange(kiln, size, slices)

    whole = median_run(kiln, repeats, FBP, {})
    yield time_figure(f"fbp/{size}x{slices}", whole)
    rates = baseline.try_ways(scan, read_bytes, write_bytes)
    way, threads = max(rates, key=rates.__getitem__)
    moving = median(baseline.move_bytes(scan, read_bytes, write_bytes, way, threads) for _ in range(repeats))
    details = {"way": way, "threads": threads, "trials": {str(key): rate for key, rate in rates.items()}}
    yield Figure("command/reading and writing alone", "s", moving, details)
    floor = max(moving, whole.step("fbp")["seconds"])
    yield Figure("command/over its floor", "times", whole.wall_seconds / floor)

    capped = median_run(kiln, repeats, FBP, {}, ["--memory", "2G"])
    yield time_figure("fbp in 2 GiB", capped)
    yield Figure("command/slowdown in 2 GiB", "times", capped.wall_seconds / whole.wall_seconds)

    # From the middle, where the centre can be found.
    first, count = slices * 9 // 20, -(-slices // 10)
    tenth = median_run(kiln, repeats, FBP, {"rows": [first, first + count]})
    yield time_figure("fbp of a tenth", tenth)
    yield Figure("command/time for ten times the slices", "times", whole.wall_seconds / tenth.wall_seconds)
    peaks = {"peak_host_bytes": [tenth.peak_host_bytes, whole.peak_host_bytes]}
    growth = whole.peak_host_bytes / tenth.peak_host_bytes
    yield Figure("command/memory for ten times the slices", "times", growth, peaks)

    beamline = median_run(kiln, repeats, "tomo_beamline.yaml", PAGANIN_AND_STRIPES)
    yield time_figure("beamline", beamline)
    yield Figure(
        "command/slowdown by Paganin and stripes", "times", beamline.wall_seconds / whole.wall_seconds
    )


def chunked(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    frames = scans.noisy_frames(options.size)
    count = max(options.chunked_frames, len(frames))
    path = kiln.folder / "chunked.h5"
    if plugins := scans.optional_module("hdf5plugin"):
        kiln.environment["HDF5_PLUGIN_PATH"] = plugins.PLUGIN_PATH
    # The preview receives every slab, and keeps next to nothing.
    steps: list[Json] = [
        {"id": "read", "op": "io.read", "path": path.name},
        {"id": "sink", "op": "io.preview", "path": "cut.png", "axis": 1, "window": [1, 2]},
    ]
    for name, settings in scans.filter_settings().items():
        scans.write_chunked(path, frames, count, settings)
        seconds = [kiln.run_steps(steps).pass_of("read")["seconds"] for _ in range(options.repeats)]
        plain_bytes = count * frames[0].nbytes
        details = {"seconds": seconds, "compression": plain_bytes / path.stat().st_size}
        figure = Figure(f"chunked/{name}", "GB/s", plain_bytes / median(seconds) / 1e9, details)
        with scans.load_h5py().File(path) as file:
            start = time.perf_counter()
            file["data"].read_direct(frames, slice(len(frames)))
            figure.peers["h5py"] = frames.nbytes / (time.perf_counter() - start) / 1e9
        yield figure


CASES = {case.__name__: case for case in (command, chunked)}
