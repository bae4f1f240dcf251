"""The reconstructions that are timed."""

from dataclasses import dataclass
from statistics import median

from kiln_bench.command import BenchError, Json, Kiln, Run

PARTS = ("projections", "flats", "darks")


@dataclass(frozen=True)
class DeviceTiming:
    """Seconds for one slice, in each repeat."""

    backproject: list[float]
    whole: list[float]
    details: Json


def giga_updates(size: int, seconds_per_slice: list[float]) -> float:
    return size**3 / median(seconds_per_slice) / 1e9


def scan_step(size: int, slices: int) -> Json:
    # Few photons make every sample noise. Zeros and smooth data draw less power, and so run faster.
    shape = {"columns": size, "projections": size, "rows": slices}
    return {"id": "scan", "op": "tomo.phantom", "kind": "disk", "photons": 1000, **shape}


def reconstruction_steps(ports: list[str], size: int, accuracy: str, suffix: str = "") -> list[Json]:
    """The steps of configs/tomo_fbp.yaml, fed by the ports of a scan's PARTS."""
    inputs = dict(zip(("sinogram", "flats", "darks"), ports, strict=True))
    return [
        {"id": f"center{suffix}", "op": "tomo.center", "inputs": inputs, "center": (size - 1) / 2},
        {
            "id": f"fbp{suffix}",
            "op": "tomo.fbp",
            "inputs": {**inputs, "center": f"center{suffix}.center"},
            "accuracy": accuracy,
            "macros": "${macros}",
        },
    ]


def time_on_device(
    kiln: Kiln, *, size: int, slices: int, accuracy: str, macros: str, repeats: int
) -> DeviceTiming:
    """Reconstructs one scan several times in one process, so that only the first pays for loading code."""
    steps = [scan_step(size, slices)]
    for repeat in range(repeats):
        steps += reconstruction_steps([f"scan.{part}" for part in PARTS], size, accuracy, str(repeat))
    run = kiln.run_steps(steps, macros)
    names = [f"fbp{repeat}" for repeat in range(repeats)]
    return DeviceTiming(
        backproject=[run.kernel(name, "backproject")["seconds"] / slices for name in names],
        whole=[run.step(name)["seconds"] / slices for name in names],
        details={"pass": run.pass_of(names[-1]), "step": run.step(names[-1])},
    )


def write_scan(kiln: Kiln, size: int, slices: int) -> None:
    """Leaves a scan in the scratch folder, for `reconstruct_scan`."""
    writers: list[Json] = [
        {"id": part, "op": "io.write", "inputs": {"array": f"scan.{part}"}, "path": f"{part}.h5"}
        for part in PARTS
    ]
    kiln.run_steps([scan_step(size, slices), *writers])


def reconstruct_scan(kiln: Kiln, size: int, macros: str, *, to_file: bool) -> Run:
    """Streams the scan from its files to host memory, and on into an NPY file if asked."""
    readers: list[Json] = [{"id": part, "op": "io.read", "path": f"{part}.h5"} for part in PARTS]
    steps = reconstruction_steps([f"{part}.array" for part in PARTS], size, "standard")
    # A preview receives every slab in host memory, and keeps one row of each slice. Its window makes
    # the picture black, so that compressing it takes no time.
    preview: Json = {"op": "io.preview", "path": "cut.png", "axis": 1, "window": [1, 2]}
    sink: Json = {"op": "io.write", "path": "volume.npy"} if to_file else preview
    run = kiln.run_steps([*readers, *steps, {"id": "sink", **sink}], macros)
    (kiln.folder / sink["path"]).unlink()
    if not {"projections", "sink"} <= set(run.pass_of("fbp")["steps"]):
        raise BenchError(f"the scan was not reconstructed in one pass: {run.report['passes']}")
    return run
