"""Times httomolibgpu's stripe and outlier removal on device arrays, with the windows of Kiln's defaults.

Usage: python -m kiln_bench.httomo_peer REPEATS SIZE    Prints one line of JSON for each timing.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import cupy
import numpy as np
from httomolibgpu.misc.corr import remove_outlier
from httomolibgpu.prep.stripe import remove_all_stripe, remove_stripe_based_sorting

PHOTONS = 1000


def report(name: str, function: Callable[[Any], Any], data: Any, repeats: int) -> None:
    """The first run compiles, and does not count."""
    seconds = []
    for _ in range(repeats + 1):
        copy = data.copy()
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        function(copy)
        cupy.cuda.runtime.deviceSynchronize()
        seconds.append((time.perf_counter() - start) / data.shape[1])
    print(json.dumps({"name": name, "version": version("httomolibgpu"), "seconds": seconds[1:]}), flush=True)


def main() -> None:
    repeats, size = map(int, sys.argv[1:])
    chord = np.sqrt(np.maximum(1 - np.linspace(-1.1, 1.1, size) ** 2, 0))
    frames = np.random.default_rng(0).poisson(PHOTONS * np.exp(-3 * chord), (size, 4, size))
    # It treats stripes one row at a time, so a few rows time it as well as many.
    attenuation = cupy.asarray(-np.log(np.maximum(frames, 1) / PHOTONS).astype(np.float32))
    counts = cupy.tile(cupy.asarray(frames.astype(np.uint16)), (1, 16, 1))
    report("stripes/combined", lambda data: remove_all_stripe(data, 3.0, 51, 21), attenuation, repeats)
    report("stripes/sorting", lambda data: remove_stripe_based_sorting(data, 21), attenuation, repeats)
    report("outliers/threshold", lambda data: remove_outlier(data, 3, 500), counts, repeats)


if __name__ == "__main__":
    main()
