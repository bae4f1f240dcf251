"""What masks, half-acquisition, 8- and 16-bit output and a cap on memory cost a reconstruction."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from kiln_bench.command import Json, Kiln, Run
from kiln_bench.figures import Figure
from kiln_bench.tomography import scan_step

COUNTS = {"sinogram": "scan.projections", "flats": "scan.flats", "darks": "scan.darks"}
FBP: Json = {"op": "tomo.fbp", "inputs": COUNTS | {"center": "center"}}


def per_slice(name: str, runs: list[Run], step: str, slices: int) -> Figure:
    seconds = [run.step(step)["seconds"] / slices for run in runs]
    details = {"seconds_per_slice": seconds, "step": runs[-1].step(step), "pass": runs[-1].pass_of(step)}
    return Figure(f"options/{name}", "ms/slice", 1e3 * median(seconds), details)


def reconstruction_options(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    size, slices, repeats = options.size, options.slices, range(options.repeats)
    center: Json = {"id": "center", "op": "tomo.center", "inputs": COUNTS}
    plain = [scan_step(size, slices), center | {"center": (size - 1) / 2}, {"id": "plain", **FBP}]
    masked: Json = {"id": "masked", **FBP, "mask": True}
    levels: Json = {"id": "uint16", "op": "tomo.quantize", "window": [-1, 1]}
    runs = [kiln.run_steps([*plain, masked, levels]) for _ in repeats]
    for step in ("plain", "masked", "uint16"):
        yield per_slice(step, runs, step, slices)

    for cap in ("2G", "1G"):
        runs = [kiln.run_steps(plain, arguments=["--memory", cap]) for _ in repeats]
        yield per_slice(f"in {cap}", runs, "plain", slices)

    half: Json = {"half_acquisition": True}
    scan = scan_step(size, slices) | half | {"kind": "head", "projections": 2 * size}
    runs = [kiln.run_steps([scan, center | half, {"id": "plain", **FBP}, masked]) for _ in repeats]
    for step in ("plain", "masked"):
        yield per_slice(f"half-acquisition, {step}", runs, step, slices)
    yield Figure(
        "options/overlap search", "ms", 1e3 * median(run.pass_of("center")["seconds"] for run in runs)
    )
