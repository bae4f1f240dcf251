"""Times an iteration of ASTRA's 2-D and 3-D SIRT, without their set-up and their copies.

Usage: python -m kiln_bench.astra_sirt_peer SIZE SLICES    Prints one line of JSON for each.
"""

import json
import sys
import time
from typing import Any

import astra
import numpy as np


def report(name: str, data: Any, scan: Any, grid: Any, iterations: int) -> None:
    """`data` is ASTRA's module for arrays of the geometries' rank."""
    sinogram = np.random.default_rng(0).random(astra.geom_size(scan), np.float32) + np.float32(0.5)
    volume = np.zeros(astra.geom_size(grid), np.float32)
    config = astra.astra_dict(name)
    config["ProjectionDataId"] = data.link("-sino", scan, sinogram)
    config["ReconstructionDataId"] = data.link("-vol", grid, volume)
    algorithm = astra.algorithm.create(config)

    # Each run ends with the result on the host. The first warms up, and the others differ by the iterations.
    seconds = []
    for count in (1, 1, 1 + iterations):
        start = time.perf_counter()
        astra.algorithm.run(algorithm, count)
        seconds.append(time.perf_counter() - start)
    if not (np.isfinite(volume).all() and volume.any()):
        sys.exit(f"ASTRA's {name} made no image")
    astra.clear()
    slices = len(volume) if volume.ndim == 3 else 1
    timing = {"seconds": (seconds[2] - seconds[1]) / iterations / slices, "runs": seconds, "slices": slices}
    print(json.dumps({"version": astra.__version__, "algorithm": name, **timing}), flush=True)


def main() -> None:
    if not astra.use_cuda():
        sys.exit("ASTRA finds no GPU")
    size, slices = map(int, sys.argv[1:])
    angles = np.linspace(0, np.pi, size, endpoint=False)
    scan = astra.create_proj_geom("parallel", 1.0, size, angles)
    report("SIRT_CUDA", astra.data2d, scan, astra.create_vol_geom(size, size), 20)
    scan = astra.create_proj_geom("parallel3d", 1.0, 1.0, slices, size, angles)
    report("SIRT3D_CUDA", astra.data3d, scan, astra.create_vol_geom(size, size, slices), 3)


if __name__ == "__main__":
    main()
