"""Times ChromaX on B5, in a process of its own. Usage: python -m kiln_bench.chromax_peer REPEATS

Prints one line of JSON: the milliseconds of each run, with and without gathering the parents.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from chromax import functional

PARENTS, OFFSPRING, CHROMOSOMES, MARKERS, MORGANS = 1000, 10_000, 10, 10_000, 1.5


def milliseconds(work: Callable[[], Any], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work().block_until_ready()
        times.append(1e3 * (time.perf_counter() - start))
    return times[1:]


def main() -> None:
    if jax.default_backend() != "gpu":
        sys.exit("JAX finds no GPU")
    repeats = int(sys.argv[1])
    generator = np.random.default_rng(0)
    population = jax.device_put(generator.integers(2, size=(PARENTS, CHROMOSOMES * MARKERS, 2), dtype=bool))
    pairs = jax.device_put(generator.integers(PARENTS, size=(OFFSPRING, 2)))
    chances = np.full((CHROMOSOMES, MARKERS), MORGANS / MARKERS, np.float32)
    chances[:, 0] = 0.5
    recombination, key = jax.device_put(chances.ravel()), jax.random.key(0)
    whole = milliseconds(lambda: functional.cross(population[pairs], recombination, key), repeats)
    parents = population[pairs]
    crossing = milliseconds(lambda: functional.cross(parents, recombination, key), repeats)
    print(json.dumps({"ChromaX": whole, "ChromaX, parents gathered": crossing}))


if __name__ == "__main__":
    main()
