"""The case of bench/run for what people write: `kiln check` at a usual size, and at ten times that."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from kiln_bench.command import Json, Kiln
from kiln_bench.figures import Figure

SOURCE = {"op": "eikonal.model", "shape": [64, 64]}
WRITER = {"op": "io.write", "path": "result.npy"}


def pipeline_of(*steps: Json) -> str:
    return "steps:\n" + "".join(f"  - {json.dumps(step)}\n" for step in (SOURCE, *steps, WRITER))


def many_steps(_folder: Path, count: int) -> str:
    return pipeline_of(*({"op": "image.gaussian", "sigma": 1 + i / count} for i in range(count)))


def many_aliases(_folder: Path, count: int) -> str:
    """Each stands for a mapping of ten keys."""
    mapping = json.dumps({f"key{i}": i for i in range(10)})
    aliases = ", ".join(["*first"] * count)
    return f"vars:\n  first: &first {mapping}\n  copies: [{aliases}]\n" + pipeline_of()


def sum_of_products(first: int, count: int) -> str:
    """As a balanced tree, since a chain of them would pass the limit on depth."""
    if count == 1:
        return f"a * {first}.5"
    half = count // 2
    return f"({sum_of_products(first, half)} + {sum_of_products(first + half, count - half)})"


def long_expression(_folder: Path, count: int) -> str:
    return pipeline_of({"op": "image.expression", "expression": sum_of_products(0, count // 2)})


def wide_sweep(_folder: Path, count: int) -> str:
    return pipeline_of({"op": "image.gaussian", "sweep": {"sigma": [1 + i / count for i in range(count)]}})


def long_table(folder: Path, count: int) -> str:
    rows = (f"r{i}\t{63 * i / count:.6f}\t{i % 63}.25\n" for i in range(count))
    (folder / "receivers.tsv").write_text("name\ti\tj\n" + "".join(rows), encoding="utf-8")
    return pipeline_of({"op": "eikonal.arrivals", "receiver_table": "receivers.tsv"})


# What is counted, its usual number, and what writes a pipeline with that many.
INPUTS: list[tuple[str, int, Callable[[Path, int], str]]] = [
    ("steps", 20, many_steps),
    ("aliases", 100, many_aliases),
    ("operators", 20, long_expression),
    ("sweep_values", 20, wide_sweep),
    ("table_rows", 10_000, long_table),
]


def limits(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    pipeline = kiln.folder / "pipeline.yaml"
    for name, usual, write in INPUTS:
        for count in (usual, 10 * usual):
            pipeline.write_text(write(kiln.folder, count), encoding="utf-8")
            checks = [kiln.measure(["check", str(pipeline)]) for _ in range(options.repeats)]
            seconds, peaks = zip(*checks, strict=True)
            yield Figure(f"limits/{name}/{count}/time", "ms", 1e3 * median(seconds), {"seconds": seconds})
            yield Figure(f"limits/{name}/{count}/memory", "MiB", max(peaks) / 2**20)
