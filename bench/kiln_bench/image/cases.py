"""Times image operations on the device beside CuPy, and checks that the two agree."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

from kiln_bench.command import BenchError, Json, Kiln, Run, positive
from kiln_bench.figures import Figure
from kiln_bench.image import cupy_peer, filters, measuring, points, ranks
from kiln_bench.image.entry import Array, Entry, Gpu, Image

ENTRIES = [
    *points.ENTRIES,
    *filters.ENTRIES,
    *ranks.ENTRIES,
    *measuring.ENTRIES,
]


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--image-size", type=positive, default=512, help="the side of a volume in the case `image`")
    add("--image-rows", nargs="+", default=[""], help="only the rows whose names begin with one of these")


def step_seconds(run: Run, name: str) -> float:
    """With those of the steps that it implies."""
    return float(sum(step["seconds"] for step in run.report["steps"] if step["id"].split(".")[0] == name))


def time_kiln(kiln: Kiln, entry: Entry, files: list[Path], repeats: int) -> tuple[Json, Array]:
    """Repeats the step within one run. Its first copy warms the device and gives the result."""
    ports = list(entry.inputs)
    names = [f"repeat{repeat}" for repeat in range(repeats + 1)]
    step = {"op": entry.op, "inputs": {port: port for port in ports}, **entry.params}
    steps: list[Json] = [
        *({"id": port, "op": "io.read", "path": str(file)} for port, file in zip(ports, files, strict=True)),
        *({"id": name, **step} for name in names),
    ]
    if not entry.value:
        steps.append({"op": "io.write", "inputs": {"array": names[0]}, "path": "result.npy"})
    run = kiln.run_steps(steps)
    details = {
        "seconds": [step_seconds(run, name) for name in names[1:]],
        "step": run.step(names[-1]),
        "pass": run.pass_of(names[-1]),
    }
    if entry.value:
        return details, np.asarray(run.step(names[0])["values"][entry.value])
    return details, np.load(kiln.folder / "result.npy", mmap_mode="r")


def measure(
    kiln: Kiln, gpu: Gpu | None, entry: Entry, files: list[Path], copy_rate: float, repeats: int
) -> Iterator[Figure]:
    details, result = time_kiln(kiln, entry, files, repeats)
    inputs = [np.load(file, mmap_mode="r") for file in files]
    name = f"image/{entry.name}/{inputs[0].shape[-1]}"
    seconds = median(details["seconds"])
    yield Figure(name, "ms", 1e3 * seconds, details)
    if gpu is None:
        return
    if entry.reports_bandwidth:
        rate = sum(array.nbytes for array in (*inputs, result)) / seconds
        yield Figure(f"{name}/bandwidth", "% of a copy's", 100 * rate / copy_rate, {"bytes_per_second": rate})
    if entry.peer is None:
        return
    times, difference = cupy_peer.time_and_compare(gpu, entry.peer, inputs, result, repeats)
    if not difference <= entry.tolerance:
        raise BenchError(f"{name} differs from CuPy's result by {difference:.2g} of the largest value")
    details = {"seconds": times, "difference": difference}
    yield Figure(name, "ms", 1e3 * median(times), details, measured_peer=f"CuPy {gpu.cupy.__version__}")


def image(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    @cache
    def file_of(source: Image) -> Path:
        file = kiln.folder / f"input{file_of.cache_info().currsize}.npy"
        np.save(file, source.array(options.image_size))
        return file

    gpu = None if options.device == "cpu" else cupy_peer.open_gpu()
    copy_rate = 0.0
    if gpu is None:
        print("image: CuPy is not measured; it needs `import cupy` and a GPU", file=sys.stderr)
    else:
        copy_rate = cupy_peer.copy_rate(gpu, options.image_size**3, options.repeats)
        yield Figure(f"image/copy/{options.image_size}", "GB/s", copy_rate / 1e9)
    for entry in ENTRIES:
        if entry.name.startswith(tuple(options.image_rows)):
            files = [file_of(source) for source in entry.inputs.values()]
            yield from measure(kiln, gpu, entry, files, copy_rate, options.repeats)


CASES = {"image": image}
