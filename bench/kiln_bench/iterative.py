"""The forward projector and the iterative methods, beside ASTRA's SIRT."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from kiln_bench import tomography
from kiln_bench.command import Json, Kiln, positive, run_peer_module
from kiln_bench.figures import Figure

ALGORITHMS = ("sirt", "cgls", "tv")
RATE = "slice-iterations/s"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--iterations", type=positive, default=20, help="for the case `iterative`")
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS, help="the same")
    parser.add_argument("--astra-slices", type=positive, default=24, help="for ASTRA's 3-D SIRT")


def iterative(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size, slices = options.size, options.slices
    counts = {part: f"scan.{part}" for part in tomography.PARTS}
    for accuracy in options.accuracy:
        solver = {
            "op": "tomo.iterative",
            "inputs": {"sinogram": "attenuation", "center": "center"},
            "iterations": options.iterations,
            "accuracy": accuracy,
        }
        steps: list[Json] = [
            tomography.scan_step(size, slices),
            {"id": "attenuation", "op": "tomo.flat_field", "inputs": counts},
            {"id": "center", "op": "tomo.center", "center": (size - 1) / 2},
            *({"id": name, "algorithm": name, **solver} for name in options.algorithms),
            {"id": "project", "op": "tomo.project", "inputs": {"like": "attenuation"}, "accuracy": accuracy},
        ]
        run = kiln.run_steps(steps)
        seconds = run.kernel("project", "project")["seconds"] / slices
        rate = tomography.giga_updates(size, [seconds])
        yield Figure(f"project/{accuracy}/{size}", "giga-updates/s", rate, run.step("project"))
        for name in options.algorithms:
            rate = slices * options.iterations / run.step(name)["seconds"]
            yield Figure(f"{name}/{accuracy}/{size}", RATE, rate, run.step(name))


def astra_sirt(_: Kiln, options: Namespace) -> Iterator[Figure]:
    arguments = map(str, (options.size, options.astra_slices))
    for timing in run_peer_module("astra", "kiln_bench.astra_sirt_peer", *arguments):
        name = f"ASTRA {timing['version']} {timing['algorithm']}"
        yield Figure(f"sirt/standard/{options.size}", RATE, 1 / timing["seconds"], timing, measured_peer=name)


CASES = {case.__name__: case for case in (iterative, astra_sirt)}
