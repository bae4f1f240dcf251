"""Prints each back projector's error on measured data, and its speed, as a Markdown table."""

import os
import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kiln_bench import reference, tomography
from kiln_bench.command import ROOT, BenchError, Json, Kiln, existing, make_parser, open_kiln
from kiln_bench.figures import markdown_table, number


@dataclass(frozen=True)
class Sample:
    """A sinogram and its angles in the scratch folder, and the slice that they should give."""

    name: str
    center: float
    truth: reference.Array


def read_array(kiln: Kiln, path: Path, dataset: str | None = None) -> reference.Array:
    steps: list[Json] = [
        {"op": "io.read", "path": str(path), "dataset": dataset},
        {"op": "io.write", "path": "array.npy"},
    ]
    kiln.run_steps(steps)
    return np.asarray(np.load(kiln.folder / "array.npy"), np.float64)


def make_sample(
    kiln: Kiln, name: str, transmission: reference.Array, degrees: reference.Array, center: float
) -> Sample:
    sinogram = -np.log(np.maximum(transmission, 1e-6)).astype(np.float32)
    np.save(kiln.folder / f"{name}.npy", sinogram)
    np.save(kiln.folder / f"{name}_angles.npy", degrees)
    return Sample(name, center, reference.reconstruct(sinogram.astype(np.float64), degrees, center))


def tooth(kiln: Kiln, data: Path) -> Sample:
    counts, flats, darks, degrees = (
        read_array(kiln, data / "tomo/tooth.h5", f"/exchange/{name}")
        for name in ("data", "data_white", "data_dark", "theta")
    )
    flat, dark = flats[:, 0].mean(axis=0), darks[:, 0].mean(axis=0)
    return make_sample(kiln, "tooth", (counts[:, 0] - dark) / (flat - dark), degrees, 295.0)


def neutron(kiln: Kiln, data: Path) -> Sample:
    counts = read_array(kiln, data / "tomo/sinogram_360_neutron_image.tif")
    open_beam = counts[:, :30].mean()
    return make_sample(kiln, "neutron", counts / open_beam, np.linspace(0, 360, len(counts)), 245.5)


def measure(kiln: Kiln, options: Namespace, samples: list[Sample], macro_set: str) -> list[str]:
    errors = []
    for sample in samples:
        files = {"input": f"{sample.name}.npy", "angles": f"{sample.name}_angles.npy", "output": "slice.npy"}
        settings = {"center": sample.center, "macros": macro_set, "accuracy": "fast"}
        run = kiln.run(ROOT / "configs/tomo_sinogram.yaml", {**files, **settings})
        image = np.load(kiln.folder / "slice.npy")[0]
        errors.append(f"{reference.relative_error(image, sample.truth, sample.center):.1e}")
    timing = tomography.time_on_device(
        kiln,
        size=options.size,
        slices=options.slices,
        accuracy="fast",
        macros=macro_set,
        repeats=options.repeats,
    )
    speed = number(tomography.giga_updates(options.size, timing.backproject))
    return [f"`{macro_set}`", run.kernel("fbp", "backproject")["accuracy"], *errors, speed]


def parse_options() -> Namespace:
    parser = make_parser(__doc__)
    data = os.environ.get("KILN_TEST_DATA")
    parser.add_argument(
        "--data", type=existing, default=data, required=not data, help="the measured data, or KILN_TEST_DATA"
    )
    shipped = sorted(file.stem for file in (ROOT / "configs/macros").glob("*.yaml"))
    parser.add_argument("--sets", nargs="+", default=shipped, help="the macro sets")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    rows = []
    with open_kiln(options) as kiln:
        try:
            samples = [load(kiln, options.data) for load in (tooth, neutron)]
        except BenchError as error:
            sys.exit(str(error))
        for macro_set in options.sets:
            try:
                rows.append(measure(kiln, options, samples, macro_set))
            except BenchError as error:
                print(f"{macro_set}: {error}", file=sys.stderr)

    errors = [f"Error, {sample.name}" for sample in samples]
    print(f"Measured on {kiln.device_name}.\n")
    print(markdown_table(["Macro set", "Class", *errors, f"Giga-updates/s at {options.size}"], rows))
    return 0 if len(rows) == len(options.sets) else 1
