"""Times calls from Python on small arrays that are on the device, beside CuPy's own functions.

Usage: python -m kiln_bench.python_calls PACKAGE_FOLDER DEVICE REPEATS    Prints a line of JSON for each call.
"""

import importlib
import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np

from kiln_bench.command import BenchError, Kiln, run_peer_module
from kiln_bench.figures import Figure

CALLS = 1000
SHAPE = (64, 64)


def python(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    package_folder = kiln.program.parents[1] / "python"
    timings = run_peer_module("python", __name__, str(package_folder), kiln.device, str(options.repeats))
    if not timings:
        raise BenchError("no call was timed; is the Python package built for this Python?")
    for timing in timings:
        microseconds = 1e6 * median(timing["seconds"])
        yield Figure(
            f"python/{timing['name']}", "us/call", microseconds, timing, measured_peer=timing["peer"]
        )


def time_calls(call: Callable[[], Any], wait: Callable[[], object], repeats: int) -> list[float]:
    """The seconds for each call, up to the end of the last one's work. The first round compiles."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        wait()
        seconds.append((time.perf_counter() - start) / CALLS)
    return seconds[1:]


def main() -> None:
    package_folder, device, repeats = sys.argv[1:]
    sys.path.insert(0, package_folder)
    kiln = importlib.import_module("kiln")
    device = kiln.default_device() if device == "auto" else device
    xp = np if device == "cpu" else importlib.import_module("cupy")
    a, b, out = (xp.asarray(np.random.default_rng(seed).random(SHAPE, dtype=np.float32)) for seed in range(3))
    ours: dict[str, Callable[[], Any]] = {
        "expression": lambda: kiln.image.expression(a, b, expression="a * b + 1", device=device),
        "expression, out": lambda: kiln.image.expression(
            a, b, expression="a * b + 1", device=device, out=out
        ),
        "gaussian": lambda: kiln.image.gaussian(a, sigma=2, device=device),
        "median": lambda: kiln.image.median(a, size=3, device=device),
    }
    if device == "cpu":
        rows = [(f"{name}/cpu", "", call) for name, call in ours.items()]
    else:
        ndimage = importlib.import_module("cupyx.scipy.ndimage")
        peers: dict[str, Callable[[], Any]] = {
            "expression": lambda: a * b + 1,
            "gaussian": lambda: ndimage.gaussian_filter(a, 2),
            "median": lambda: ndimage.median_filter(a, 3),
        }
        for name, peer in peers.items():
            xp.testing.assert_allclose(ours[name](), peer(), rtol=1e-5)
        rows = [(name, "", call) for name, call in ours.items()]
        rows += [(name, f"CuPy {xp.__version__}", call) for name, call in peers.items()]
    for name, library, call in rows:
        seconds = time_calls(
            call, lambda: device == "cpu" or xp.cuda.runtime.deviceSynchronize(), int(repeats)
        )
        print(json.dumps({"name": name, "peer": library, "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
