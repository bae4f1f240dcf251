"""The files that are read. Making them needs h5py, and hdf5plugin for filters other than gzip."""

import importlib
from pathlib import Path
from types import ModuleType

import numpy as np

from kiln_bench.command import BenchError, Json, Kiln

DISTINCT_FRAMES = 4


def optional_module(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def load_h5py() -> ModuleType:
    if h5py := optional_module("h5py"):
        return h5py
    raise BenchError("making the input needs h5py")


def write_exchange(kiln: Kiln, size: int, rows: int) -> Path:
    """A noisy DataExchange scan of uint16 counts, with `size` angles and columns."""
    h5py = load_h5py()
    path = kiln.folder / "scan.h5"
    steps: list[Json] = [
        {"id": "scan", "op": "tomo.phantom", "columns": size, "projections": size, "rows": rows},
        {"id": "projections", "op": "io.write", "path": path.name, "dataset": "/exchange/data"},
    ]
    references = {"flats": "data_white", "darks": "data_dark"}
    for port in references:
        steps.append(
            {"id": port, "op": "io.write", "inputs": {"array": f"scan.{port}"}, "path": f"{port}.npy"}
        )
    kiln.run_steps(steps)
    with h5py.File(path, "r+") as file:
        for port, name in references.items():
            file[f"exchange/{name}"] = np.load(kiln.folder / f"{port}.npy")
        file["exchange/theta"] = np.linspace(0, 180, size, endpoint=False)
    return path


def filter_settings() -> dict[str, Json]:
    settings: dict[str, Json] = {"unfiltered": {}, "gzip": {"compression": 1, "shuffle": True}}
    if plugins := optional_module("hdf5plugin"):
        settings |= {"bitshuffle": dict(plugins.Bitshuffle()), "lz4": dict(plugins.LZ4())}
    return settings


def noisy_frames(size: int) -> np.ndarray:
    """Counts with their photon noise, few enough that every filter shrinks them."""
    noise = np.random.default_rng(0).standard_normal((DISTINCT_FRAMES, size, size), np.float32)
    return np.asarray(100 + 10 * noise).astype(np.uint16)


def write_chunked(path: Path, frames: np.ndarray, count: int, settings: Json) -> None:
    """One frame a chunk. The chunks repeat, so that only a few are compressed."""
    with load_h5py().File(path, "w") as file:
        frame = frames.shape[1:]
        data = file.create_dataset("data", (count, *frame), frames.dtype, chunks=(1, *frame), **settings)
        data[: len(frames)] = frames
        file.flush()
        chunks = [data.id.read_direct_chunk((index, 0, 0)) for index in range(len(frames))]
        for index in range(len(frames), count):
            skipped_filters, chunk = chunks[index % len(chunks)]
            data.id.write_direct_chunk((index, 0, 0), chunk, skipped_filters)
