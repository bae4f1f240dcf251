"""Stripe and outlier removal on the device, beside httomolibgpu's."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from kiln_bench.command import Json, Kiln, run_peer_module
from kiln_bench.figures import Figure
from kiln_bench.tomography import scan_step

ATTENUATION: Json = {"id": "flat", "op": "tomo.flat_field", "inputs": {"flats": "scan.flats"}}
STRIPES: Json = {"op": "tomo.stripes", "inputs": {"sinogram": "flat.corrected"}}
OUTLIERS: Json = {"op": "tomo.outliers", "inputs": {"projections": "scan.projections"}}
STEPS: dict[str, Json] = {
    "stripes/combined": STRIPES,
    "stripes/sorting": STRIPES | {"method": "sorting"},
    "outliers/auto": OUTLIERS,
    "outliers/threshold": OUTLIERS | {"threshold": 500},
}


def figure(name: str, size: int, seconds_per_row: list[float], peer: str = "") -> Figure:
    details = {"seconds_per_row": seconds_per_row}
    return Figure(f"{name}/{size}", "ms/sinogram", 1e3 * median(seconds_per_row), details, measured_peer=peer)


def artefacts(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    repeats = range(options.repeats)
    steps = [{"id": f"{name.replace('/', '_')}{i}", **step} for name, step in STEPS.items() for i in repeats]
    run = kiln.run_steps([scan_step(options.size, options.slices), ATTENUATION, *steps])
    for name in STEPS:
        timed = [run.step(f"{name.replace('/', '_')}{i}") for i in repeats]
        ours = figure(name, options.size, [step["seconds"] / options.slices for step in timed])
        ours.details["step"] = timed[-1]
        yield ours

    arguments = map(str, (options.repeats, options.size))
    for timing in run_peer_module("httomolibgpu", "kiln_bench.httomo_peer", *arguments):
        yield figure(timing["name"], options.size, timing["seconds"], f"httomolibgpu {timing['version']}")
