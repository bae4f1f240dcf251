"""The tests import kiln from wherever Python finds it: run them with PYTHONPATH=build/python."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import kiln
import pytest

os.environ["KILN_PLUGIN_PATH"] = str(Path(__file__).parent / "sample")
# JAX would take most of the GPU from the other tests.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def script(tmp_path: Path) -> Callable[[str], subprocess.CompletedProcess[str]]:
    """Runs source text in an interpreter of its own, in an empty folder."""

    def run(source: str) -> subprocess.CompletedProcess[str]:
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(Path(kiln.__file__).parents[1]), *sys.path]),
        }
        command = [sys.executable, "-c", textwrap.dedent(source)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )

    return run
