"""Times calls from Python on small arrays that are on the device, beside CuPy's and PyTorch's own.

Usage: python -m kiln_bench.python_calls PACKAGE_FOLDER DEVICE REPEATS    Prints a line of JSON for each call.
"""

import importlib
import importlib.util
import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from kiln_bench.command import BenchError, Kiln
from kiln_bench.figures import Figure
from kiln_bench.peers import run_peer_module

CALLS = 1000
SHAPE = (64, 64)

Calls = dict[str, Callable[[], Any]]


def python(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    package_folder = kiln.program.parents[1] / "python"
    timings = run_peer_module("python", __name__, str(package_folder), kiln.device, str(options.repeats))
    if not timings:
        raise BenchError("no call was timed; that takes the Python package and, on a GPU, CuPy or PyTorch")
    for timing in timings:
        kiln.device_name = timing["device"]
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


def our_calls(kiln: Any, arrays: list[Any], device: str) -> Calls:
    a, b, out = arrays
    image = kiln.image
    return {
        "expression": lambda: image.expression(a, b, expression="a * b + 1", device=device),
        "expression, out": lambda: image.expression(a, b, expression="a * b + 1", device=device, out=out),
        "gaussian": lambda: image.gaussian(a, sigma=2, device=device),
        "median": lambda: image.median(a, size=3, device=device),
    }


@dataclass(frozen=True)
class Timer:
    device_name: str
    wait: Callable[[], object]
    repeats: int
    suffix: str = ""

    def report(self, calls: Calls, peer: str = "") -> None:
        for name, call in calls.items():
            seconds = time_calls(call, self.wait, self.repeats)
            timing = {
                "name": name + self.suffix,
                "peer": peer,
                "device": self.device_name,
                "seconds": seconds,
            }
            print(json.dumps(timing), flush=True)


def time_with_cupy(kiln: Any, arrays: list[Any], device: str, repeats: int) -> None:
    cupy, ndimage = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage"))
    cupy.cuda.Device(int(device.partition(":")[2] or 0)).use()
    a, b, _ = resident = [cupy.asarray(array) for array in arrays]
    ours = our_calls(kiln, resident, device)
    peers: Calls = {
        "expression": lambda: a * b + 1,
        "gaussian": lambda: ndimage.gaussian_filter(a, 2),
        "median": lambda: ndimage.median_filter(a, 3),
    }
    for name, peer in peers.items():
        cupy.testing.assert_allclose(ours[name](), peer(), rtol=1e-5)
    runtime = cupy.cuda.runtime
    timer = Timer(
        runtime.getDeviceProperties(a.device.id)["name"].decode(), runtime.deviceSynchronize, repeats
    )
    timer.report(ours)
    timer.report(peers, f"CuPy {cupy.__version__}")


def time_with_torch(kiln: Any, arrays: list[Any], device: str, repeats: int) -> None:
    torch = importlib.import_module("torch")
    a, b, _ = resident = [torch.as_tensor(array, device=device) for array in arrays]
    timer = Timer(
        torch.cuda.get_device_name(device), partial(torch.cuda.synchronize, device), repeats, "/torch"
    )
    timer.report(our_calls(kiln, resident, device))
    timer.report({"expression": lambda: a * b + 1}, f"PyTorch {torch.__version__}")


def main() -> None:
    package_folder, device, repeats = sys.argv[1:]
    sys.path.insert(0, package_folder)
    kiln = importlib.import_module("kiln")
    device = kiln.default_device() if device == "auto" else device
    arrays = [np.random.default_rng(seed).random(SHAPE, dtype=np.float32) for seed in range(3)]
    if device == "cpu":
        Timer("the CPU", lambda: None, int(repeats), "/cpu").report(our_calls(kiln, arrays, device))
        return
    for library, time_with in (("cupy", time_with_cupy), ("torch", time_with_torch)):
        if importlib.util.find_spec(library):
            time_with(kiln, arrays, device, int(repeats))


if __name__ == "__main__":
    main()
