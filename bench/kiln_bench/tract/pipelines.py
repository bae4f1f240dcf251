"""The scans that are tracked, and the pipelines that track them."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kiln_bench.command import BenchError, Json, Kiln, Run

PHANTOM = {"b0_volumes": 10, "directions": 150, "b_value": 2000}

# The last two follow cuslines's rules; the first two, DIPY's.
METHODS: dict[str, Json] = {
    "csa": {"op": "tract.bootstrap", "model": "csa"},
    "opdt": {"op": "tract.bootstrap", "model": "opdt"},
    "csa, retrying turns": {"op": "tract.bootstrap", "retry": "no_peak_or_turn", "pmf_threshold": 0.05},
    "probabilistic": {"op": "tract.track", "pmf_threshold": 0.05},
}


@dataclass(frozen=True)
class Scan:
    """`steps` give the ports `scan.dwi`, `seeds` and `stop_map`."""

    name: str
    steps: list[Json]
    seeds: str
    stop_map: str
    stop_threshold: float
    sh_order: int
    folder: Path | None = None


def synthetic(shape: list[int]) -> Scan:
    steps: list[Json] = [{"id": "scan", "op": "tract.phantom", "shape": shape, **PHANTOM}]
    return Scan("synthetic", steps, "scan.mask", "scan.mask", stop_threshold=0.5, sh_order=6)


def brain() -> Scan | None:
    folder = Path(os.environ.get("KILN_TEST_DATA", "../shared/data"), "tract/brain_axial").resolve()
    if not folder.is_dir():
        return None
    steps: list[Json] = [
        {"id": "scan", "op": "tract.read", "path": str(folder / "dwi.nii.gz")},
        {"id": "seeds", "op": "io.read", "path": str(folder / "seeds.nii.gz")},
        {"id": "fa", "op": "io.read", "path": str(folder / "ref_fa.nii.gz")},
    ]
    return Scan("brain", steps, "seeds", "fa", stop_threshold=0.15, sh_order=4, folder=folder)


def odf_step(scan: Scan) -> Json:
    return {"id": "odf", "op": "tract.qball", "inputs": {"dwi": "scan.dwi"}, "sh_order": scan.sh_order}


def tracking_steps(scan: Scan, method: str, seed_count: int) -> list[Json]:
    """Ends with the step `track`. Half-voxel steps, 60 degrees, 362 vertices and all peaks are defaults."""
    step = {"id": "track", **METHODS[method], "seed_count": seed_count, "stop_threshold": scan.stop_threshold}
    inputs = {"seeds": scan.seeds, "stop_map": scan.stop_map}
    if step["op"] == "tract.track":
        return [*scan.steps, odf_step(scan), {**step, "inputs": {"coefficients": "odf", **inputs}}]
    return [*scan.steps, {**step, "sh_order": scan.sh_order, "inputs": {"dwi": "scan.dwi", **inputs}}]


def run_to_file(kiln: Kiln, steps: list[Json]) -> Run:
    """Streams the last step's streamlines into a TCK file in the scratch folder, and removes the file."""
    run = kiln.run_steps([*steps, {"id": "sink", "op": "tract.write_tractogram", "path": "tracks.tck"}])
    (kiln.folder / "tracks.tck").unlink()
    if "sink" not in run.pass_of("track")["steps"]:
        raise BenchError(
            f"the streamlines were not written in the pass that made them: {run.report['passes']}"
        )
    return run


def write_phantom_gradients(folder: Path) -> None:
    """The table of tract.phantom as FSL would store it, and so with x negated."""
    count = PHANTOM["directions"]
    z = 1 - (np.arange(count) + 0.5) / count
    azimuth = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - z**2)
    vectors = np.stack([-radius * np.cos(azimuth), radius * np.sin(azimuth), z])
    np.savetxt(folder / "dwi.bvec", np.pad(vectors, ((0, 0), (PHANTOM["b0_volumes"], 0))))
    np.savetxt(folder / "dwi.bval", [[0] * PHANTOM["b0_volumes"] + [PHANTOM["b_value"]] * count])


def export(kiln: Kiln, scan: Scan) -> Json:
    """Writes what Kiln tracks on as files, and describes them for `peer_input.PeerInput`."""
    ports = {"dwi": "scan.dwi", "seeds": scan.seeds, "stop_map": scan.stop_map, "coefficients": "odf"}
    paths = {name: str(kiln.folder / f"{scan.name}_{name}.nii") for name in ports}
    writers: list[Json] = [
        {"op": "io.write", "inputs": {"array": port}, "path": paths[name]} for name, port in ports.items()
    ]
    kiln.run_steps([*scan.steps, odf_step(scan), *writers])
    if scan.folder is None:
        write_phantom_gradients(kiln.folder)
    gradients = {name + "s": str((scan.folder or kiln.folder) / f"dwi.{name}") for name in ("bval", "bvec")}
    return {**paths, **gradients, "stop_threshold": scan.stop_threshold, "sh_order": scan.sh_order}
