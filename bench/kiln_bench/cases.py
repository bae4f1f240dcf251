"""The cases of bench/run. Each yields its figures as it measures them."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median

import numpy as np

from kiln_bench import tomography
from kiln_bench.command import BenchError, Kiln
from kiln_bench.figures import Figure
from kiln_bench.paganin import paganin
from kiln_bench.peers import run_peer_module
from kiln_bench.regression import regression


def speed_figure(job: str, variant: str, size: int, seconds_per_slice: list[float]) -> Figure:
    name, details = f"{job}/{variant}/{size}", {"seconds_per_slice": seconds_per_slice}
    if job == "backproject":
        return Figure(name, "giga-updates/s", tomography.giga_updates(size, seconds_per_slice), details)
    return Figure(name, "ms/slice", 1e3 * median(seconds_per_slice), details)


def on_device(kiln: Kiln, options: Namespace, size: int, slices: int, label: str = "") -> Iterator[Figure]:
    for accuracy in options.accuracy:
        timing = tomography.time_on_device(
            kiln, size=size, slices=slices, accuracy=accuracy, macros=options.macros, repeats=options.repeats
        )
        for job, seconds in (("backproject", timing.backproject), ("fbp", timing.whole)):
            figure = speed_figure(job, accuracy + label, size, seconds)
            figure.details |= timing.details
            yield figure


def device(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    yield from on_device(kiln, options, options.size, options.slices)


def sizes(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    for size in options.other_sizes:
        yield from on_device(kiln, options, size, options.slices)


def single(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    yield from on_device(kiln, options, options.size, 1, ", one slice")


def host(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    tomography.write_scan(kiln, options.size, options.host_slices)
    # Writing the file is the slowest run of all, and so is made once.
    for place, repeats in (("memory", options.repeats), ("npy", 1)):
        runs = [
            tomography.reconstruct_scan(kiln, options.size, options.macros, to_file=place == "npy")
            for _ in range(repeats)
        ]
        seconds = [run.pass_of("fbp")["seconds"] / options.host_slices for run in runs]
        figure = speed_figure("host", place, options.size, seconds)
        figure.details |= {"wall_seconds": [run.wall_seconds for run in runs], "report": runs[-1].report}
        yield figure


def startup(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    pipeline = options.plugin_pipeline.resolve()
    np.save(kiln.folder / "in.npy", np.random.default_rng(0).uniform(0.1, 1, (256, 256)).astype(np.float32))
    variables = {"input": "in.npy", "output": "out.npy"}
    plugins = options.plugin_folder or pipeline.parent
    _, *runs = (kiln.run(pipeline, variables, plugins) for _ in range(options.repeats + 1))
    if any(run.report["cache"]["misses"] > 0 for run in runs):
        raise BenchError("the kernel cache did not stay warm")
    seconds = [run.wall_seconds for run in runs]
    yield Figure("startup", "s", median(seconds), {"wall_seconds": seconds, "report": runs[-1].report})


def memory(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    peaks = []
    for slices in (options.memory_slices, 8 * options.memory_slices):
        tomography.write_scan(kiln, options.memory_size, slices)
        run = tomography.reconstruct_scan(kiln, options.memory_size, options.macros, to_file=True)
        if run.report["cache"]["misses"] > 0:  # The compiler's memory would count too.
            run = tomography.reconstruct_scan(kiln, options.memory_size, options.macros, to_file=True)
        peaks.append(run.peak_host_bytes)
        details = {"size": options.memory_size, "pass": run.pass_of("fbp")}
        yield Figure(f"memory/{slices} slices", "MiB", run.peak_host_bytes / 2**20, details)
    yield Figure("memory/growth", "times", peaks[1] / peaks[0])


def astra(_: Kiln, options: Namespace) -> Iterator[Figure]:
    all_sizes = [options.size, *(options.other_sizes if "sizes" in options.cases else [])]
    for timing in run_peer_module("astra", "kiln_bench.astra_peer", *map(str, [options.repeats, *all_sizes])):
        variant = f"ASTRA {timing['version']}, {timing['arrays']} arrays"
        yield speed_figure(timing["job"], variant, timing["size"], timing["seconds"])


CASES = {
    case.__name__: case for case in (device, sizes, single, host, startup, memory, astra, paganin, regression)
}
