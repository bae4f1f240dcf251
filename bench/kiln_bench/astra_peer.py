"""Times ASTRA's 2-D GPU algorithms. It runs as a process of its own, so that a crash loses no other figure.

Usage: python -m kiln_bench.astra_peer REPEATS SIZE...    Prints one line of JSON for each timing.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import astra
import numpy as np

ALGORITHMS = {"backproject": "BP_CUDA", "fbp": "FBP_CUDA"}


def time_algorithm(name: str, size: int, repeats: int, arrays: Any, wait: Callable[[], None]) -> list[float]:
    """The seconds of each run after a first, on data that the module `arrays` holds."""
    sinogram = arrays.asarray(np.random.default_rng(0).uniform(0.5, 1.5, (size, size)).astype(np.float32))
    image = arrays.zeros((size, size), np.float32)
    geometry = astra.create_proj_geom("parallel", 1.0, size, np.linspace(0, np.pi, size, endpoint=False))
    config = astra.astra_dict(name)
    config["ProjectionDataId"] = astra.data2d.link("-sino", geometry, sinogram)
    config["ReconstructionDataId"] = astra.data2d.link("-vol", astra.create_vol_geom(size, size), image)
    algorithm = astra.algorithm.create(config)

    seconds = []
    for _ in range(repeats + 1):
        wait()
        start = time.perf_counter()
        astra.algorithm.run(algorithm)
        wait()
        seconds.append(time.perf_counter() - start)
    if not (arrays.isfinite(image).all() and image.any()):
        sys.exit(f"ASTRA's {name} made no image")
    astra.clear()
    return seconds[1:]


def report(place: str, arrays: Any, wait: Callable[[], None]) -> None:
    repeats, *sizes = map(int, sys.argv[1:])
    for job, name in ALGORITHMS.items():
        for size in sizes:
            seconds = time_algorithm(name, size, repeats, arrays, wait)
            timing = {"job": job, "size": size, "arrays": place, "seconds": seconds}
            print(json.dumps({"version": astra.__version__, **timing}), flush=True)


def main() -> None:
    if not astra.use_cuda():
        sys.exit("ASTRA finds no GPU")
    report("host", np, lambda: None)
    # With NumPy's arrays ASTRA's time includes its copies, which Kiln's time on the device does not.
    try:
        cupy = importlib.import_module("cupy")
    except ImportError:
        sys.exit("without CuPy, ASTRA is timed on host arrays only")
    report("device", cupy, cupy.cuda.runtime.deviceSynchronize)


if __name__ == "__main__":
    main()
