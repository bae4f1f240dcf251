"""Times cuslines 2.0 (`pip install cuslines==2.0.0`). See peer_input for its command line."""

import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import cuslines
import numpy as np
from cuda.bindings import runtime
from dipy.data import default_sphere
from dipy.reconst.shm import real_sh_descoteaux

from kiln_bench.command import Json
from kiln_bench.tract.peer_input import PeerInput, serve

WARM_UP_SEEDS = 2000


class KernelClock:
    """Sums the time of a direction getter's two kernels."""

    def __init__(self, getter: Any) -> None:
        self.seconds = 0.0
        getter.getNumStreamlines = self.timed(getter.getNumStreamlines)
        getter.generateStreamlines = self.timed(getter.generateStreamlines)

    def timed(self, launch: Callable[..., None]) -> Callable[..., None]:
        def launch_and_wait(*arguments: object) -> None:
            runtime.cudaDeviceSynchronize()
            start = time.perf_counter()
            launch(*arguments)
            runtime.cudaDeviceSynchronize()
            self.seconds += time.perf_counter() - start

        return launch_and_wait


def make_getter(given: PeerInput, method: str) -> Any:
    if method == "probabilistic":
        return cuslines.ProbDirectionGetter()
    boot = cuslines.BootDirectionGetter
    make = boot.from_dipy_opdt if method == "opdt" else boot.from_dipy_csa
    return make(given.gradients, default_sphere, sh_order_max=given.sh_order)


def field_for(given: PeerInput, method: str) -> Any:
    if method != "probabilistic":
        return given.array("dwi")
    basis, _, _ = real_sh_descoteaux(given.sh_order, default_sphere.theta, default_sphere.phi, legacy=True)
    odf = np.tensordot(given.array("coefficients"), basis.T.astype(np.float32), 1)
    return np.maximum(odf, 0, out=odf)


def measure(job: Json) -> Json:
    given = PeerInput(job)
    seeds = given.seed_points(job["seed_count"])
    start = time.perf_counter()
    getter = make_getter(given, job["method"])
    result: Json = {
        "compile_seconds": time.perf_counter() - start,
        "track_seconds": [],
        "tractogram_seconds": [],
    }
    clock = KernelClock(getter)
    stop = given.array("stop_map"), given.stop_threshold
    sphere = default_sphere.vertices, default_sphere.edges
    field = field_for(given, job["method"])
    with cuslines.GPUTracker(getter, field, *stop, *sphere, chunk_size=len(seeds)) as tracker:
        for points in [seeds[:WARM_UP_SEEDS], *[seeds] * job["repeats"]]:
            # A propagator fails on its second chunk.
            tracker.seed_propagator = type(tracker.seed_propagator)(gpu_tracker=tracker)
            clock.seconds = 0
            start = time.perf_counter()
            streamlines = tracker.generate_sft(points, given.image).streamlines
            if points is seeds:
                result["tractogram_seconds"].append(time.perf_counter() - start)
                result["track_seconds"].append(clock.seconds)
    return {**result, "streamlines": len(streamlines), "points": int(streamlines.total_nb_rows)}


if __name__ == "__main__":
    serve(f"cuslines {version('cuslines')}", measure)
