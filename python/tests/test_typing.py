"""The generated stubs, as mypy sees them from a user's script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import kiln
import pytest

SCRIPT = """
from pathlib import Path
import numpy as np
from numpy.typing import NDArray
import kiln
from kiln.tomo import fbp

class Tensor:
    def __dlpack_device__(self) -> tuple[int, int]: return 2, 0

scan = kiln.tomo.read(Path("scan.h5"))
volume: NDArray[np.float32] = fbp(np.ones((3, 2, 3), np.uint16), 1.5, scan.flats, filter="hann")
on_gpu: Tensor = fbp(Tensor(), 1.5, size=np.int64(3), accuracy="exact", out=Tensor())
times, values = kiln.eikonal.travel_time(volume, spacing=(1, 2.5), return_values=True)
rays: kiln.Ragged[NDArray[np.float64]] = kiln.eikonal.rays(times, receiver=[0, 1])
seconds: float = kiln.run("tomo_fbp", input="scan.h5", device="cpu")["steps"][0]["seconds"]
kiln.io.write(kiln.annotate(kiln.io.read("a.npy", dtype=np.float32), axes=["x"]), "b.npy")
levels: NDArray[np.uint8] = kiln.tomo.quantize(kiln.image.gaussian(volume, [0, 1.5, 1.5]), np.uint8)
sizes: NDArray[np.float64] = kiln.image.regions(kiln.image.label(levels > 9)).columns["size"]

fbp(volume, 1.5, filtre="hann")  # wrong
fbp(volume, 1.5, filter="han")  # wrong
fbp(volume, 1.5, size=2.5)  # wrong
fbp(volume)  # wrong
wrong_kind: Tensor = fbp(volume, 1.5)  # wrong
scan.whites  # wrong
kiln.io.write(volume, path=3)  # wrong
"""


def test_mypy_accepts_a_script_and_finds_its_mistakes(tmp_path: Path) -> None:
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(SCRIPT)
    environment = {**os.environ, "PYTHONPATH": str(Path(kiln.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    said = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(SCRIPT.split("\n"), 1) if line.endswith("# wrong")}
    assert {int(number) for number in re.findall(r"user\.py:(\d+): error", said)} == wrong, said
