"""The forward projector and the iterative methods, beside ASTRA's SIRT."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from kiln_bench import tomography
from kiln_bench.command import Json, Kiln, Run, positive
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module

ALGORITHMS = ("sirt", "cgls", "tv")
RATE = "slice-iterations/s"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--iterations", type=positive, default=20, help="for the case `iterative`")
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS, help="the same")
    parser.add_argument("--astra-slices", type=positive, default=12, help="for ASTRA's 3-D SIRT")


def time_step(kiln: Kiln, options: Namespace, *steps: Json) -> Run:
    """Runs them on a noisy scan's `attenuation` and `center`."""
    counts = {part: f"scan.{part}" for part in tomography.PARTS}
    scan: list[Json] = [
        tomography.scan_step(options.size, options.slices),
        {"id": "attenuation", "op": "tomo.flat_field", "inputs": counts},
        {"id": "center", "op": "tomo.center", "center": (options.size - 1) / 2},
    ]
    return kiln.run_steps([*scan, *steps])


def iterative(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size, slices = options.size, options.slices
    inputs = {"sinogram": "attenuation", "center": "center"}
    for accuracy in options.accuracy:
        volume: Json = {"op": "tomo.fbp", "inputs": inputs}
        project: Json = {"op": "tomo.project", "inputs": {"like": "attenuation"}, "accuracy": accuracy}
        run = time_step(kiln, options, volume, project)
        rate = tomography.giga_updates(size, [run.kernel("project", "project")["seconds"] / slices])
        yield Figure(f"project/{accuracy}/{size}", "giga-updates/s", rate, run.step("project"))

        # One to a process: together they would not leave memory for whole groups.
        for name in options.algorithms:
            settings = {"algorithm": name, "iterations": options.iterations, "accuracy": accuracy}
            run = time_step(kiln, options, {"op": "tomo.iterative", "inputs": inputs, **settings})
            rate = slices * options.iterations / run.step("iterative")["seconds"]
            yield Figure(f"{name}/{accuracy}/{size}", RATE, rate, run.step("iterative"))


def astra_sirt(_: Kiln, options: Namespace) -> Iterator[Figure]:
    arguments = map(str, (options.size, options.astra_slices))
    for timing in run_peer_module("astra", "kiln_bench.astra_sirt_peer", *arguments):
        name = f"ASTRA {timing['version']} {timing['algorithm']}"
        yield Figure(f"sirt/standard/{options.size}", RATE, 1 / timing["seconds"], timing, measured_peer=name)


CASES = {case.__name__: case for case in (iterative, astra_sirt)}
