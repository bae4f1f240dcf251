"""Runs the kiln command in a scratch folder."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parents[1]
ROOT = BENCH.parent

Json = dict[str, Any]

# A child's peak memory starts at its parent's, which here may be gigabytes. So a bare interpreter starts it.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class BenchError(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Run:
    report: Json
    wall_seconds: float
    peak_host_bytes: int

    def step(self, name: str) -> Json:
        steps: list[Json] = self.report["steps"]
        return next(step for step in steps if step["id"] == name)

    def kernel(self, step: str, name: str) -> Json:
        for kernel in self.step(step)["kernels"]:
            if kernel["name"] == name and kernel["launches"] > 0:
                return dict(kernel)
        raise BenchError(f"step '{step}' launched no kernel '{name}'")

    def pass_of(self, step: str) -> Json:
        passes: list[Json] = self.report["passes"]
        return next(entry for entry in reversed(passes) if step in entry["steps"])


@dataclass
class Kiln:
    program: Path
    device: str
    folder: Path
    device_name: str = "no device"
    environment: dict[str, str] = field(default_factory=dict)

    def measure(self, arguments: Sequence[str], plugins: Path | None = None) -> tuple[float, int]:
        """The command's seconds by the wall clock, and its peak resident bytes."""
        environment = os.environ | self.environment | ({"KILN_PLUGIN_PATH": str(plugins)} if plugins else {})
        command = [sys.executable, "-I", "-S", "-c", MEASURE, str(self.program), *arguments]
        child = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, errors="replace", check=False
        )
        if child.returncode != 0:
            raise BenchError(f"kiln ended with status {child.returncode}:\n{child.stderr.strip()}")
        seconds, kibibytes = child.stdout.splitlines()[-1].split()
        return float(seconds), 1024 * int(kibibytes)

    def run(
        self,
        pipeline: Path,
        variables: Mapping[str, object] | None = None,
        plugins: Path | None = None,
        arguments: Sequence[str] = (),
    ) -> Run:
        report = self.folder / "report.json"
        command = ["run", str(pipeline), "--device", self.device, "--report", str(report), *arguments]
        for name, value in (variables or {}).items():
            command += ["--set", f"{name}={value}"]
        seconds, peak_bytes = self.measure(command, plugins)
        run = Run(json.loads(report.read_text(encoding="utf-8")), seconds, peak_bytes)
        self.device_name = run.report["device_name"]
        return run

    def run_steps(self, steps: list[Json], macros: str = "{}", arguments: Sequence[str] = ()) -> Run:
        """Runs a pipeline of these steps, which may refer to the variable `macros`."""
        pipeline = self.folder / "pipeline.yaml"
        uses_macros = any("macros" in step for step in steps)
        content = {"version": 1, "vars": {"macros": {}}, "steps": steps}
        pipeline.write_text(json.dumps(content, indent=1), encoding="utf-8")
        return self.run(pipeline, {"macros": macros} if uses_macros else {}, arguments=arguments)

    def clear_folder(self) -> None:
        for file in self.folder.iterdir():
            file.unlink()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that all benchmarks share."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--kiln", type=existing, default=str(ROOT / "build/bin/kiln"), help="the program")
    add("--device", default="auto", help="as for kiln run")
    add("--scratch", type=existing, default="/dev/shm", help="where the files go")
    add("--size", type=positive, default=2048, help="bins, angles and side of a slice")
    add("--slices", type=positive, default=128, help="slices of a timing on the device")
    add("--repeats", type=positive, default=3, help="timings of which the median is taken")
    return parser


@contextmanager
def open_kiln(options: argparse.Namespace) -> Iterator[Kiln]:
    with tempfile.TemporaryDirectory(prefix="kiln-bench-", dir=options.scratch) as folder:
        yield Kiln(options.kiln, options.device, Path(folder))
