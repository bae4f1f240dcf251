"""Stripe and outlier removal on the device, beside httomolibgpu's."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from kiln_bench.command import Json, Kiln
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module
from kiln_bench.tomography import scan_step


def figure(name: str, size: int, seconds_per_row: list[float], peer: str = "") -> Figure:
    details = {"seconds_per_row": seconds_per_row}
    return Figure(f"{name}/{size}", "ms/sinogram", 1e3 * median(seconds_per_row), details, measured_peer=peer)


def time_settings(
    kiln: Kiln, options: Namespace, before: list[Json], step: Json, settings: dict[str, Json]
) -> Iterator[Figure]:
    """Repeats the step with each of the settings, all in one pass."""
    ids = {name: [f"{name}{repeat}" for repeat in range(options.repeats)] for name in settings}
    steps = [{"id": one, **step, **settings[name]} for name in settings for one in ids[name]]
    run = kiln.run_steps([scan_step(options.size, options.slices), *before, *steps])
    for name in settings:
        seconds = [run.step(one)["seconds"] / options.slices for one in ids[name]]
        ours = figure(f"{step['op'].removeprefix('tomo.')}/{name}", options.size, seconds)
        ours.details["step"] = run.step(ids[name][-1])
        yield ours


def artefacts(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    attenuation = {"id": "flat", "op": "tomo.flat_field", "inputs": {"flats": "scan.flats"}}
    stripes = {"op": "tomo.stripes", "inputs": {"sinogram": "flat.corrected"}}
    methods = {name: {"method": name} for name in ("combined", "sorting")}
    yield from time_settings(kiln, options, [attenuation], stripes, methods)
    outliers = {"op": "tomo.outliers", "inputs": {"projections": "scan.projections"}}
    yield from time_settings(kiln, options, [], outliers, {"auto": {}, "threshold": {"threshold": 500}})

    arguments = map(str, (options.repeats, options.size))
    for timing in run_peer_module("httomolibgpu", "kiln_bench.httomo_peer", *arguments):
        yield figure(timing["name"], options.size, timing["seconds"], f"httomolibgpu {timing['version']}")
