"""What the peers share: their command line, their input and their output.

A peer runs as a process of its own, so that a crash loses no other figure. Its one argument is a JSON list of
jobs, each with `scan`, `method`, `seed_count`, `repeats` and `files`. It prints a line of JSON for each.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import nibabel
import numpy as np
from dipy.core.gradients import gradient_table
from numpy.typing import NDArray

from kiln_bench.command import Json


class PeerInput:
    def __init__(self, job: Json) -> None:
        self.files: Json = job["files"]
        self.image: Any = nibabel.load(self.files["dwi"])
        self.stop_threshold: float = self.files["stop_threshold"]
        self.sh_order: int = self.files["sh_order"]
        vectors = np.loadtxt(self.files["bvecs"]).T
        if np.linalg.det(self.image.affine) > 0:
            vectors[:, 0] *= -1
        self.gradients = gradient_table(np.loadtxt(self.files["bvals"]), bvecs=vectors, b0_threshold=50)

    def array(self, name: str) -> NDArray[np.float32]:
        image: Any = nibabel.load(self.files[name])
        return np.ascontiguousarray(image.dataobj, dtype=np.float32)

    def seed_points(self, count: int) -> NDArray[np.float64]:
        """Uniform in the seed mask, in voxel coordinates."""
        random = np.random.default_rng(1)
        voxels = random.choice(np.argwhere(self.array("seeds") > 0), count)
        return np.asarray(voxels + random.uniform(-0.5, 0.5, (count, 3)), dtype=np.float64)


def serve(peer: str, measure: Callable[[Json], Json]) -> None:
    """`measure` gives `points`, and lists of `track_seconds`, `tractogram_seconds` or `cpu_seconds`."""
    for job in json.loads(sys.argv[1]):
        print(
            json.dumps({"peer": peer, "scan": job["scan"], "method": job["method"], **measure(job)}),
            flush=True,
        )
