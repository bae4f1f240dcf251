"""The simulator's workloads, B1 to B5. docs/performance.md describes them."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from kiln_bench.command import BENCH, Json, Kiln, Run
from kiln_bench.figures import Figure
from kiln_bench.peers import peer_output, run_peer_module


@dataclass(frozen=True)
class Workload:
    """The figure is for the generations after `untimed`, whose time a second, shorter simulation gives."""

    model: Json
    unit: str
    founders: Json = field(default_factory=dict)
    untimed: int = 0


WORKLOADS = {
    "B1": Workload(
        {
            "generations": 90,
            "length_bp": 10_000_000,
            "mutation_rate": 1e-8,
            "recombination_rate": 1e-8,
            "mutation_classes": [{"s": -1e-4}],
            "founder_classes": [{"s": -1e-4}],
        },
        "generations/s",
        {
            "individuals": 10_000,
            "length_bp": 10_000_000,
            "sites_per_chromosome": 42_400,
            "frequency": "neutral",
        },
    ),
    "B2": Workload(
        {
            "individuals": 100_000,
            "generations": 15,
            "length_bp": 100_000_000,
            "recombination_rate": 1e-8,
            "founder_classes": [{"effect_sd": 3200**-0.5}],
            "environmental_variance": 1,
            "selection": "gaussian",
            "optimum": 1,
            "width": 20**0.5,
        },
        "generations/s",
        {
            "individuals": 1000,
            "chromosomes": 10,
            "length_bp": 100_000_000,
            "sites_per_chromosome": 1000,
            "frequency": 0.2,
        },
        untimed=3,
    ),
    "B3": Workload(
        {
            "individuals": 10_000,
            "generations": 3000,
            "length_bp": 10_000_000,
            "mutation_rate": 5e-10,
            "recombination_rate": 1e-8,
            "mutation_classes": [{"s": -0.02}],
        },
        "generations/s",
        untimed=1000,
    ),
    "B4": Workload(
        {
            "individuals": 200,
            "generations": 2000,
            "length_bp": 1_000_000,
            "mutation_rate": 2.5e-7,
            "recombination_rate": 2.5e-7,
            "mutation_classes": [{"fraction": 0.5, "s": 0}, {"fraction": 0.5, "s": -0.02, "h": 0.25}],
        },
        "ms/replicate",
    ),
    "B5": Workload(
        {"individuals": 10_000, "generations": 1, "length_bp": 150_000_000, "recombination_rate": 1e-8},
        "ms",
        {
            "individuals": 1000,
            "chromosomes": 10,
            "length_bp": 150_000_000,
            "sites_per_chromosome": 10_000,
            "frequency": 0.5,
        },
    ),
}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("simulation").add_argument
    add("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="for `simulation`")
    scripts = sorted(script.stem for script in (BENCH / "slim").glob("*.slim"))
    add("--slim-workloads", nargs="+", choices=scripts, default=["B3", "B4"], help="the others are slow")


def steps_of(workload: Workload, settings: Sequence[Json]) -> list[Json]:
    """One pipeline with a simulation for each of the settings, all from the same founders."""
    steps: list[Json] = []
    common: Json = {"op": "genetics.simulate", "inputs": {"haplotypes": []}, **workload.model}
    if workload.founders:
        steps.append({"id": "founders", "op": "genetics.random_founders", **workload.founders})
        common["inputs"] = {"haplotypes": "founders.haplotypes", "sites": "founders.sites"}
    for index, setting in enumerate(settings):
        steps.append({**common, **setting, "id": f"whole_{index}"})
        if workload.untimed:
            steps.append({**common, **setting, "id": f"start_{index}", "generations": workload.untimed})
    return steps


def figure_of(workload: Workload, setting: Json, run: Run, index: int) -> float:
    seconds: float = run.step(f"whole_{index}")["seconds"]
    if workload.untimed:
        seconds -= run.step(f"start_{index}")["seconds"]
    figures: dict[str, Callable[[], float]] = {
        "generations/s": lambda: (workload.model["generations"] - workload.untimed) / seconds,
        "ms/replicate": lambda: 1e3 * seconds / setting["replicates"],
        # The founders are on the device already, and no statistics are asked for.
        "ms": lambda: 1e3 * run.kernel(f"whole_{index}", "breed")["seconds"],
    }
    return figures[workload.unit]()


def measure(kiln: Kiln, workload: Workload, settings: Sequence[Json]) -> tuple[list[float], Run]:
    run = kiln.run_steps(steps_of(workload, settings))
    return [figure_of(workload, setting, run, index) for index, setting in enumerate(settings)], run


def simulation(kiln: Kiln, options: Namespace) -> Iterator[Figure]:
    on_gpu = kiln.run_steps([{"op": "genetics.random_founders", "individuals": 1}]).report["device"] != "cpu"
    for name in options.workloads:
        workload = WORKLOADS[name]
        # Enough to keep every core or multiprocessor busy to the end.
        replicates = 4000 if on_gpu else 8 * len(os.sched_getaffinity(0))
        setting = {"replicates": replicates} if workload.unit == "ms/replicate" else {}
        values, run = measure(kiln, workload, [setting] * options.repeats)
        details = {"values": values, "step": run.step("whole_0"), "wall_seconds": run.wall_seconds}
        yield Figure(f"simulation/{name}{'' if on_gpu else '/cpu'}", workload.unit, median(values), details)


def chromax(_: Kiln, options: Namespace) -> Iterator[Figure]:
    for timings in run_peer_module("chromax", "kiln_bench.chromax_peer", str(options.repeats)):
        for peer, milliseconds in timings.items():
            yield Figure("simulation/B5", "ms", median(milliseconds), measured_peer=peer)


def slim(_: Kiln, options: Namespace) -> Iterator[Figure]:
    for name in options.slim_workloads:
        lines = peer_output("slim", ["slim", "-s", "1", str(BENCH / "slim" / f"{name}.slim")])
        if lines and re.fullmatch(r"[\d.e+-]+", lines[-1]):
            unit = WORKLOADS[name].unit
            yield Figure(f"simulation/{name}", unit, float(lines[-1]), measured_peer="SLiM, one core")


CASES = {case.__name__: case for case in (simulation, chromax, slim)}
