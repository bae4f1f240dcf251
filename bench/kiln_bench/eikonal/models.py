"""The speeds of eikonal.model, for the peers, and the times that every solver must find in them."""

from typing import Any

import numpy as np

MODELS = ["const", "sine", "maze"]

# The largest and the mean time of the reached nodes: at 256 from scikit-fmm, at 512 from StructuredEikonal.
CHECK_VALUES = {
    ("const", 256): (0.8769107, 0.4872020),
    ("sine", 256): (0.8359580, 0.4582694),
    ("maze", 256): (3.6365334, 1.6468709),
    ("const", 512): (0.8722293, 0.4842752),
    ("sine", 512): (0.8223078, 0.4489744),
    ("maze", 512): (3.6190278, 1.6375412),
}


def make_speed(kind: str, size: int, arrays: Any = np) -> Any:
    """`arrays` is NumPy or CuPy."""
    speed = arrays.ones((size,) * 3, np.float32)
    if kind == "sine":
        wave = arrays.sin(20 * np.pi * arrays.arange(size) / size).astype(np.float32)
        speed += 0.5 * wave[:, None, None] * wave[:, None] * wave
    for wall in range(8 if kind == "maze" else 0):
        first = (2 * wall + 1) * size // 16
        closed = slice(size // 8, None) if wall % 2 == 0 else slice(7 * size // 8)
        speed[first : first + max(size // 128, 1), closed] = 0
    return speed


def check_times(kind: str, size: int, times: Any, tolerance: float = 1e-5) -> dict[str, float]:
    """Raises ValueError where there are check values and the times miss them."""
    largest, total, count = 0.0, 0.0, 0
    for plane in times:
        reached = plane[np.isfinite(plane)]
        if reached.size > 0:
            largest = max(largest, float(reached.max()))
            total += float(reached.sum(dtype=np.float64))
            count += reached.size
    found = (largest, total / count)
    expected = CHECK_VALUES.get((kind, size), found)
    if not np.allclose(found, expected, rtol=tolerance, atol=0):
        raise ValueError(f"{kind} at {size}: the largest and mean times are {found}, not {expected}")
    return {"largest": found[0], "mean": found[1]}
