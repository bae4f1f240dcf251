"""Measures Kiln's speed and memory beside its targets and peers. docs/performance.md gives the method."""

import json
import sys
import time
from argparse import Namespace
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

from kiln_bench import cases, iterative, python_calls, simulation
from kiln_bench.artefacts import artefacts
from kiln_bench.command import ROOT, BenchError, existing, make_parser, open_kiln, positive
from kiln_bench.eikonal import cases as eikonal_cases
from kiln_bench.figures import Figure, apply_targets, figure_table, fold_in_peers
from kiln_bench.files import cases as file_cases
from kiln_bench.image import cases as image_cases
from kiln_bench.limits import limits
from kiln_bench.reconstruction import reconstruction_options
from kiln_bench.tract import cases as tract_cases

RESULTS_VERSION = 1
CASES = (
    cases.CASES
    | file_cases.CASES
    | iterative.CASES
    | tract_cases.CASES
    | eikonal_cases.CASES
    | simulation.CASES
    | image_cases.CASES
    | {
        "options": reconstruction_options,
        "artefacts": artefacts,
        "python": python_calls.python,
        "limits": limits,
    }
)


def parse_options() -> Namespace:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=CASES, default=list(CASES), help="what to measure")
    add("--json", type=Path, default="bench-results.json", help="where the figures and their details go")
    classes = ["standard", "exact"]
    add("--accuracy", nargs="+", choices=[*classes, "fast"], default=classes, help="classes on the device")
    add("--macros", default="{}", help="a variant of the back projector: a macro set's name, or a mapping")
    add("--other-sizes", nargs="+", type=positive, default=[512, 1024, 4096], help="for the case `sizes`")
    add("--host-slices", type=positive, default=512, help="for the case `host`")
    add("--memory-size", type=positive, default=512, help="the size of the case `memory`")
    add("--memory-slices", type=positive, default=256, help="`memory` runs these, and eight times as many")
    tone = ROOT / "examples/tone/pipeline.yaml"
    add("--plugin-pipeline", type=Path, default=tone, help="for `startup`; it takes `input` and `output`")
    add("--plugin-folder", type=existing, help="its plugin, if that is not in the pipeline's folder")
    iterative.add_options(parser)
    file_cases.add_options(parser)
    tract_cases.add_options(parser)
    eikonal_cases.add_options(parser)
    simulation.add_options(parser)
    image_cases.add_options(parser)
    return parser.parse_args()


def fold_in_astra(figures: list[Figure]) -> list[Figure]:
    """Makes each of ASTRA's figures a peer of Kiln's for the same job and size; one with none stays a row."""
    ours = [figure for figure in figures if "/ASTRA" not in figure.id]
    unmatched = []
    for peer in (figure for figure in figures if "/ASTRA" in figure.id):
        job, name, size = peer.id.split("/")
        matches = [figure for figure in ours if figure.id.split("/")[::2] == [job, size]]
        for figure in matches:
            figure.peers[name] = peer.value
        if not matches:
            unmatched.append(peer)
    return ours + unmatched


def save_results(
    options: Namespace, device: str, measured: list[Figure], failures: dict[str, str]
) -> list[Figure]:
    """Returns the figures with their peers and targets."""
    figures = fold_in_astra(fold_in_peers(deepcopy(measured)))
    apply_targets(figures)
    results = {
        "version": RESULTS_VERSION,
        "device": device,
        "options": vars(options),
        "figures": [asdict(figure) for figure in figures],
        "failures": failures,
    }
    options.json.write_text(json.dumps(results, indent=1, default=str) + "\n", encoding="utf-8")
    return figures


def main() -> int:
    options = parse_options()
    measured: list[Figure] = []
    failures = {}
    with open_kiln(options) as kiln:
        for case in options.cases:
            start = time.perf_counter()
            try:
                measured.extend(CASES[case](kiln, options))
            except BenchError as error:
                failures[case] = str(error)
            kiln.clear_folder()
            print(f"{case}: {failures.get(case, f'{time.perf_counter() - start:.1f} s')}", file=sys.stderr)
            # A run that is cut short keeps what it has measured.
            figures = save_results(options, kiln.device_name, measured, failures)

    print(f"\nMeasured on {kiln.device_name}. Targets and recorded figures are for an H100.\n")
    print(figure_table(figures))
    return 1 if failures else 0
