"""Times agd or scikit-fmm, in a process of its own so that a crash loses no other figure.

Usage: python -m kiln_bench.eikonal.peers agd|skfmm REPEATS [[MODEL, SIZE], ...]    Prints JSON for each.
"""

import importlib
import json
import sys
import time
from importlib.metadata import version
from typing import Any

import numpy as np

from kiln_bench.eikonal.models import check_times, make_speed

Timing = tuple[list[float], Any]


def time_agd(kind: str, size: int, repeats: int) -> Timing:
    """Its own clock around the rounds alone, with the fastest settings found for each model."""
    cupy = importlib.import_module("cupy")
    traits = {"shape_i": (8, 8, 8), "niter_i": 12} if (kind, size) == ("maze", 256) else {}
    problem = importlib.import_module("agd.Eikonal").dictIn({"model": "Isotropic3", "mode": "gpu"})
    problem.SetRect([[0, 1]] * 3, dimx=size)
    problem.update(
        cost=1 / make_speed(kind, size, cupy),
        seed=[(size // 2 + 0.5) / size] * 3,
        solver="AGSI",
        traits=traits,
        tol=5e-6,
        exportValues=True,
        verbosity=0,
    )
    seconds = []
    for _ in range(repeats + 1):
        result = problem.Run()
        seconds.append(result["solverGPUTime"])
    return seconds[1:], result["values"]


def time_skfmm(kind: str, size: int, repeats: int) -> Timing:
    travel_time = importlib.import_module("skfmm").travel_time
    speed = make_speed(kind, size).astype(np.float64)
    level_set = np.ones_like(speed)
    level_set[(size // 2,) * 3] = 0
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        times = travel_time(level_set, speed, dx=1 / size, order=1)
        seconds.append(time.perf_counter() - start)
    return seconds, np.ma.filled(times, np.inf)


def main() -> None:
    package, repeats, jobs = sys.argv[1:]
    name, solve = {"agd": ("agd", time_agd), "skfmm": ("scikit-fmm", time_skfmm)}[package]
    peer = f"{name} {version(name)}"
    for kind, size in json.loads(jobs):
        seconds, times = solve(kind, size, int(repeats))
        found = check_times(kind, size, times, tolerance=1e-4)
        print(json.dumps({"peer": peer, "kind": kind, "size": size, "seconds": seconds} | found), flush=True)


if __name__ == "__main__":
    main()
