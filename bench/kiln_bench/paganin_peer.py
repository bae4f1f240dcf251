"""Times httomolibgpu's Paganin filter, logarithm included, on projections that are on the device.

Usage: python -m kiln_bench.paganin_peer SIZE REPEATS    Prints one line of JSON for each way of padding.
"""

import json
import sys
import time
from importlib.metadata import version

import cupy
from httomolibgpu.prep.phase import paganin_filter

from kiln_bench.paganin import BEAM, PROJECTIONS


def main() -> None:
    size, repeats = map(int, sys.argv[1:])
    projections = 0.5 + 0.1 * cupy.random.random((PROJECTIONS, size, size), dtype=cupy.float32)
    # Its default, and the margin with which it transforms as many pixels as Kiln does at 2048.
    paddings = {"default padding": ("next_power_of_2", None), "margin 256": ("use_pad_x_y", [256, 256])}
    for label, (method, margins) in paddings.items():
        seconds = []
        for _ in range(repeats + 1):
            cupy.cuda.runtime.deviceSynchronize()
            start = time.perf_counter()
            paganin_filter(
                projections,
                pixel_size=1e6 * BEAM["pixel_size"],
                distance=BEAM["distance"],
                energy=BEAM["energy"],
                ratio_delta_beta=BEAM["delta_beta"],
                calculate_padding_value_method=method,
                pad_x_y=margins,
            )
            cupy.cuda.runtime.deviceSynchronize()
            seconds.append((time.perf_counter() - start) / PROJECTIONS)
        name = f"httomolibgpu {version('httomolibgpu')}, {label}"
        print(json.dumps({"name": name, "seconds": seconds[1:]}), flush=True)


if __name__ == "__main__":
    main()
