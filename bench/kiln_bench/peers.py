"""Runs other programs, each in its own process: one that is missing or fails then costs only a note."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence

from kiln_bench.command import BENCH, Json


def peer_output(peer: str, command: Sequence[str], environment: Mapping[str, str] | None = None) -> list[str]:
    """The lines that it prints."""
    variables = os.environ | dict(environment or {})
    try:
        child = subprocess.run(command, cwd=BENCH, env=variables, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        print(f"{peer}: not installed", file=sys.stderr)
        return []
    if child.returncode != 0:
        cause = child.stderr.strip().rpartition("\n")[2] or f"ended with status {child.returncode}"
        print(f"{peer}: {cause}", file=sys.stderr)
    return child.stdout.strip().splitlines()


def run_peer_module(
    peer: str, module: str, *arguments: str, environment: Mapping[str, str] | None = None
) -> list[Json]:
    """The lines of JSON that it prints."""
    lines = peer_output(peer, [sys.executable, "-m", module, *arguments], environment)
    return [json.loads(line) for line in lines if line.startswith("{")]
