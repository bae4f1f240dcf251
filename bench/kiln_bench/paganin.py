"""Times phase retrieval on the device, beside httomolibgpu's."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from kiln_bench.command import Json, Kiln
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module

PROJECTIONS = 24
# In keV and metres. The filter is 14 pixels wide.
BEAM = {"energy": 25.0, "distance": 0.1, "pixel_size": 1e-6, "delta_beta": 500.0}


def paganin(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    shape = {"columns": options.size, "rows": options.size, "projections": PROJECTIONS, "frames": 1}
    names = [f"paganin{repeat}" for repeat in range(options.repeats)]
    steps: list[Json] = [
        {"id": "scan", "op": "tomo.phantom", "kind": "disk", "photons": 1000, **shape},
        {"id": "correct", "op": "tomo.flat_field", "inputs": {"flats": "scan.flats"}, "log": False},
        *(
            {"id": name, "op": "tomo.paganin", "inputs": {"transmission": "correct"}, "log": True, **BEAM}
            for name in names
        ),
    ]
    run = kiln.run_steps(steps)
    seconds = [run.step(name)["seconds"] / PROJECTIONS for name in names]
    name, unit = f"paganin/{options.size}", "ms/projection"
    yield Figure(name, unit, 1e3 * median(seconds), {"seconds": seconds, "step": run.step(names[-1])})

    for peer in run_peer_module(
        "httomolibgpu", "kiln_bench.paganin_peer", str(options.size), str(options.repeats)
    ):
        yield Figure(name, unit, 1e3 * median(peer["seconds"]), peer, measured_peer=peer["name"])
