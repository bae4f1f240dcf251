"""The case of bench/run for ridge regression, at the size of BGLR's wheat data."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from kiln_bench.command import ROOT, Kiln
from kiln_bench.figures import Figure

LINES, MARKERS, SWEEPS = 599, 1279, 10_000


def write_table(path: Path, columns: list[str], values: np.ndarray) -> None:
    rows = np.column_stack([np.arange(len(values)), values])
    np.savetxt(path, rows, fmt="%.8g", delimiter="\t", header="\t".join(["id", *columns]), comments="")


def write_trial(folder: Path) -> None:
    """Markers explain half the trait's variance."""
    random = np.random.default_rng(0)
    markers = random.integers(0, 2, (LINES, MARKERS))
    values = (markers - 0.5) @ random.normal(size=MARKERS)
    trait = (values / values.std() + random.normal(size=LINES)) / np.sqrt(2)
    write_table(folder / "markers.tsv", [f"m{j}" for j in range(MARKERS)], markers)
    write_table(folder / "phenotypes.tsv", ["gaussian", "probit"], np.column_stack([trait, trait > 0]))


def regression(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    """One chain's sweeps over the whole step's time, so that the decomposition is paid for."""
    write_trial(kiln.folder)
    files = {"markers": "markers.tsv", "phenotypes": "phenotypes.tsv", "output": "g.tsv"}
    for response in ("gaussian", "probit"):
        variables = files | {"trait": response, "response": response, "iterations": SWEEPS, "chains": 1}
        runs = [
            kiln.run(ROOT / "configs/genetics_regression.yaml", variables) for _ in range(options.repeats)
        ]
        details = {"wall_seconds": [run.wall_seconds for run in runs], "report": runs[-1].report}
        seconds = median(run.step("ridge")["seconds"] for run in runs)
        yield Figure(f"regression/{response}", "sweeps/s", SWEEPS / seconds, details)
