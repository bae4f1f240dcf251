"""Travel times from the middle of three synthetic cubes, beside agd on a GPU and scikit-fmm on the CPU."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import median

import numpy as np

from kiln_bench.command import BenchError, Json, Kiln, positive
from kiln_bench.eikonal.models import MODELS, check_times
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module

OTHER_SCHEMES: dict[str, Json] = {
    "second order": {"order": 2},
    "factored": {"factored": True},
    "factored second order": {"order": 2, "factored": True},
    "unequal spacing": {"spacing": [1, 2, 3]},
}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--eikonal-sizes", nargs="+", type=positive, default=[256, 512], help="sides of the cubes")
    add("--eikonal-models", nargs="+", choices=MODELS, default=MODELS, help="their speeds")
    add("--eikonal-large", type=positive, default=1024, help="the side for the case `eikonal_large`")
    add("--eikonal-cpu-size", type=positive, default=256, help="the side for `eikonal_cpu` and `skfmm`")


def time_solves(
    kiln: Kiln, name: str, model: Json, solve: Json, repeats: int, check: tuple[str, int] | None = None
) -> Figure:
    """The repeats share one process, after one solve that pays for loading the code."""
    middle = [size // 2 for size in model["shape"]]
    step = {"op": "eikonal.travel_time", "inputs": {"speed": "model"}, "source": middle} | solve
    steps = [{"op": "eikonal.model"} | model, *({"id": f"solve{i}"} | step for i in range(repeats + 1))]
    run = kiln.run_steps(steps + ([{"op": "io.write", "path": "times.npy"}] if check else []))
    seconds = [run.step(f"solve{i + 1}")["seconds"] for i in range(repeats)]
    details: Json = {"seconds": seconds, "step": run.step("solve1"), "device": kiln.device_name}
    if check:
        try:
            details |= check_times(*check, np.load(kiln.folder / "times.npy", mmap_mode="r"))
        except ValueError as error:
            raise BenchError(str(error)) from error
    return Figure(name, "ms", 1e3 * median(seconds), details)


def cubes(kiln: Kiln, options: Namespace, case: str, size: int) -> Iterator[Figure]:
    for kind in options.eikonal_models:
        model = {"kind": kind, "shape": [size] * 3}
        yield time_solves(kiln, f"{case}/{kind}/{size}", model, {}, options.repeats, (kind, size))


def eikonal(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    for size in options.eikonal_sizes:
        yield from cubes(kiln, options, "eikonal", size)


def eikonal_schemes(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size = min(options.eikonal_sizes)
    cube = {"kind": "sine", "shape": [size] * 3}
    square = {"kind": "sine", "shape": [16 * size] * 2}
    batch = {"source": [[size // 2, i * size // 16, size // 2] for i in range(16)], "batch": True}
    runs = {f"{name}/{size}": (cube, solve) for name, solve in OTHER_SCHEMES.items()} | {
        f"float64/{size}": (cube | {"dtype": "float64"}, {}),
        f"16 sources/{size}": (cube, batch),
        f"2-D/{16 * size}": (square, {}),
    }
    for name, (model, solve) in runs.items():
        yield time_solves(kiln, f"eikonal/sine, {name}", model, solve, options.repeats)


def eikonal_large(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size = options.eikonal_large
    model = {"op": "eikonal.model", "kind": "sine", "shape": [size] * 3}
    run = kiln.run_steps([model, {"id": "solve", "op": "eikonal.travel_time", "source": [size // 2] * 3}])
    yield Figure(
        f"eikonal/sine/{size}", "ms", 1e3 * run.step("solve")["seconds"], {"step": run.step("solve")}
    )
    yield Figure("eikonal/memory", "bytes/node", run.report["peak_device_bytes"] / size**3)


def eikonal_cpu(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    yield from cubes(Kiln(kiln.program, "cpu", kiln.folder), options, "eikonal_cpu", options.eikonal_cpu_size)


def run_peer(package: str, case: str, repeats: int, sizes: list[int], kinds: list[str]) -> Iterator[Figure]:
    jobs = json.dumps([[kind, size] for size in sizes for kind in kinds])
    for timing in run_peer_module(package, "kiln_bench.eikonal.peers", package, str(repeats), jobs):
        name = f"{case}/{timing['kind']}/{timing['size']}"
        yield Figure(name, "ms", 1e3 * median(timing["seconds"]), timing, measured_peer=timing["peer"])


def agd(_: Kiln, options: Namespace) -> Iterator[Figure]:
    yield from run_peer("agd", "eikonal", options.repeats, options.eikonal_sizes, options.eikonal_models)


def skfmm(_: Kiln, options: Namespace) -> Iterator[Figure]:
    yield from run_peer("skfmm", "eikonal_cpu", 1, [options.eikonal_cpu_size], options.eikonal_models)


CASES = {case.__name__: case for case in (eikonal, eikonal_schemes, eikonal_large, eikonal_cpu, agd, skfmm)}
