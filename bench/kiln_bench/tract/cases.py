"""The cases of bench/run for plugins/tract."""

import json
import os
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from statistics import median

from kiln_bench.command import BenchError, Json, Kiln, Run, positive
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module
from kiln_bench.tract import pipelines
from kiln_bench.tract.pipelines import METHODS, Scan, run_to_file, tracking_steps

# NVRTC has a cache of its own.
COLD_COMPILER = {"CUDA_CACHE_DISABLE": "1"}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tractography").add_argument
    add("--phantom-shape", nargs=3, type=positive, default=[81, 106, 76], help="of the scan `synthetic`")
    add("--methods", nargs="+", choices=METHODS, default=list(METHODS), help="for `tract` and `cuslines`")
    add("--seed-points", type=positive, default=1_000_000, help="for the case `tract`")
    add("--cpu-seed-points", type=positive, default=20_000, help="for the case `tract_cpu`")
    add("--streamlines", type=positive, default=1_000_000, help="`tract_memory` also runs ten times as many")
    add("--cuslines-seed-points", type=positive, default=30_000, help="it takes 12 kB for each streamline")
    add("--dipy-seed-points", type=positive, default=50, help="for the case `dipy`")


def scans(options: Namespace) -> list[Scan]:
    brain = pipelines.brain()
    if brain is None:
        print("tract: $KILN_TEST_DATA has no tract/brain_axial, so `brain` is left out", file=sys.stderr)
    return [pipelines.synthetic(options.phantom_shape), *([brain] if brain else [])]


def rate(name: str, points: int, seconds: Sequence[float], details: Json, peer: str = "") -> Figure:
    details = {**details, "points": points, "seconds": seconds}
    return Figure(name, "M points/s", points / median(seconds) / 1e6, details, measured_peer=peer)


def points_of(run: Run) -> int:
    return int(run.step("track")["values"]["points"])


@contextmanager
def on_one_core() -> Iterator[None]:
    """Confines the processes that are started meanwhile."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def tract(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    for scan in scans(options):
        for method in options.methods:
            steps = tracking_steps(scan, method, options.seed_points)
            runs = [run_to_file(kiln, steps) for _ in range(options.repeats)]
            details = {"wall_seconds": [run.wall_seconds for run in runs], "report": runs[-1].report}
            name, points = f"{scan.name}/{method}", points_of(runs[-1])
            yield rate(f"track/{name}", points, [run.step("track")["seconds"] for run in runs], details)
            yield rate(f"tractogram/{name}", points, [run.pass_of("track")["seconds"] for run in runs], {})


def tract_compile(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    # The size of the volume is not compiled in.
    scan = pipelines.synthetic([16, 16, 16])
    for method in ("csa", "probabilistic"):
        with tempfile.TemporaryDirectory() as cache:
            cold = replace(kiln, environment={**COLD_COMPILER, "KILN_CACHE_DIR": cache})
            report = cold.run_steps(tracking_steps(scan, method, options.seed_points // 1000 + 1)).report
        kiln.device_name = cold.device_name
        yield Figure(
            f"compile/synthetic/{method}", "s", report["compile_seconds"], {"cache": report["cache"]}
        )


def tract_memory(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    # A small scan, whose own memory hides nothing, and whose streamlines are short enough to write.
    steps = tracking_steps(pipelines.synthetic([24, 24, 24]), "csa", 10**10)
    peaks = []
    for count in (options.streamlines, 10 * options.streamlines):
        counted = [*steps, {"op": "tract.select", "stop_after": count}]
        run = run_to_file(kiln, counted)
        if run.report["cache"]["misses"] > 0:  # The compiler's memory would count too.
            run = run_to_file(kiln, counted)
        if run.step("sink")["values"]["streamlines"] != count:
            raise BenchError(f"{count} streamlines were asked for: {run.step('sink')['values']}")
        peaks.append({"host": run.peak_host_bytes, "device": run.report["peak_device_bytes"]})
        for place, peak in peaks[-1].items():
            details = {"pass": run.pass_of("track"), "wall_seconds": run.wall_seconds}
            yield Figure(f"tract memory/{place}/{count:,} streamlines", "MiB", peak / 2**20, details)
    for place in peaks[0]:
        yield Figure(f"tract memory/{place}/growth", "times", peaks[1][place] / peaks[0][place])


def tract_cpu(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    on_cpu = replace(kiln, device="cpu")
    for scan in scans(options):
        with on_one_core():
            run = on_cpu.run_steps(tracking_steps(scan, "csa", options.cpu_seed_points))
        if kiln.device_name == Kiln.device_name:
            kiln.device_name = on_cpu.device_name
        details = {"device": on_cpu.device_name, "step": run.step("track")}
        yield rate(f"cpu/{scan.name}/csa", points_of(run), [run.step("track")["seconds"]], details)


def run_peer(package: str, jobs: list[Json]) -> Iterator[Figure]:
    module = f"kiln_bench.tract.{package}_peer"
    # NVRTC's cache starts empty: a method's first scan is timed cold, and the next need not wait.
    with tempfile.TemporaryDirectory() as cache:
        timings = run_peer_module(package, module, json.dumps(jobs), environment={"CUDA_CACHE_PATH": cache})
    for timing in timings:
        name, peer = f"{timing['scan']}/{timing['method']}", timing["peer"]
        for kind in ("track", "tractogram", "cpu"):
            if f"{kind}_seconds" in timing:
                yield rate(f"{kind}/{name}", timing["points"], timing[f"{kind}_seconds"], timing, peer)
        if "compile_seconds" in timing and timing["scan"] == "synthetic" and timing["method"] != "opdt":
            yield Figure(f"compile/{name}", "s", timing["compile_seconds"], measured_peer=peer)


def peer_jobs(kiln: Kiln, options: Namespace, methods: Sequence[str], seed_count: int) -> list[Json]:
    files = {scan.name: pipelines.export(kiln, scan) for scan in scans(options)}
    shared = {"seed_count": seed_count, "repeats": options.repeats}
    return [
        {"scan": scan, "method": method, "files": files[scan], **shared}
        for scan in files
        for method in methods
    ]


def is_installed(package: str) -> bool:
    if find_spec(package) is None:
        print(f"{package}: not installed", file=sys.stderr)
        return False
    return True


def cuslines(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    if is_installed("cuslines"):
        methods = [method for method in options.methods if method in ("csa", "opdt", "probabilistic")]
        yield from run_peer("cuslines", peer_jobs(kiln, options, methods, options.cuslines_seed_points))


def dipy(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    if is_installed("dipy"):
        jobs = peer_jobs(kiln, options, ["csa"], options.dipy_seed_points)
        with on_one_core():
            figures = list(run_peer("dipy", jobs))
        yield from figures


CASES = {case.__name__: case for case in (tract, tract_compile, tract_memory, tract_cpu, cuslines, dipy)}
