"""The shipped operations give one result however they are called. It compiles much, and so needs a GPU."""

from collections.abc import Callable
from typing import Any

import kiln
import numpy as np
import pytest
from kiln import eikonal, genetics, image, tomo, tract
from numpy.testing import assert_allclose

pytestmark = [
    pytest.mark.skipif(kiln.default_device() == "cpu", reason="there is no GPU"),
    pytest.mark.filterwarnings("ignore::kiln.KilnWarning"),
]


def on_host(result: Any) -> list[Any]:
    if isinstance(result, kiln.Ragged):
        return on_host((result.offsets, result.data))
    if isinstance(result, tuple):
        return [array for part in result for array in on_host(part)]
    return [result.get() if hasattr(result, "get") else result]


def moved(array: Any, move: Callable[[Any], Any]) -> Any:
    if isinstance(array, kiln.Ragged):
        return kiln.annotate(kiln.Ragged(move(array.data), move(array.offsets)), like=array)
    return kiln.annotate(move(array), like=array)


def check(operation: Callable[..., Any], *arrays: Any, **params: Any) -> Any:
    """Calls it whole, in slabs, on CuPy's arrays, and on empty ones, which it may refuse."""
    result = operation(*arrays, **params)
    others = [operation(*arrays, **params, memory="1G")]
    if kiln.default_device() != "cpu":
        cupy = pytest.importorskip("cupy")
        with cupy.cuda.Stream(non_blocking=True):
            others.append(tuple(on_host(operation(*(moved(one, cupy.asarray) for one in arrays), **params))))
    for other in others:
        for ours, theirs in zip(on_host(result), on_host(other), strict=True):
            scale = np.abs(ours[np.isfinite(ours)].astype(np.complex128)).max(initial=0)
            assert_allclose(theirs, ours, rtol=0, atol=1e-5 * scale, err_msg=operation.__name__, strict=True)
    if arrays and isinstance(arrays[0], np.ndarray):
        for axis in range(arrays[0].ndim):
            try:
                operation(arrays[0].take([], axis), *arrays[1:], **params)
            except kiln.InputError:
                continue
    return result


def test_tomo_corrections() -> None:
    scan = check(tomo.phantom, columns=65, rows=5, projections=91, center=33.25, photons=10_000)
    check(tomo.crop, *scan, columns=[3, 60])
    check(tomo.bin, *scan, factor=[1, 2])
    check(tomo.outliers, *scan)
    transmission = check(tomo.flat_field, *scan, log=False)
    check(tomo.paganin, transmission, delta_beta=100, energy=25, distance=0.1, pixel_size=1e-6)
    check(tomo.stripes, check(tomo.minus_log, transmission))


def test_tomo_reconstruction() -> None:
    sinogram = check(tomo.phantom_sinogram, columns=65, rows=5, projections=91, center=33.25)
    center = check(tomo.center, sinogram)
    check(tomo.backproject, check(tomo.filter, sinogram), center)
    volume = check(tomo.fbp, sinogram, center)
    check(tomo.quantize, check(tomo.mask, volume), window=check(tomo.window, volume))


def test_tomo_projection() -> None:
    sinogram = check(
        tomo.project, check(tomo.phantom_volume, columns=65, rows=3), projections=40, angle_range=[0, 180]
    )
    check(tomo.iterative, sinogram, np.array(32.0), iterations=3)


def test_eikonal() -> None:
    speed = check(eikonal.model, shape=[33, 47])
    times = check(eikonal.travel_time, speed, source=[[3, 4], [20, 30.5]], batch=True)
    check(eikonal.arrivals, times, receiver=[[30, 40]])
    check(eikonal.rays, times, receiver=[[30, 40]])
    check(eikonal.segment, speed, source=[[3, 4], [20, 30]])
    check(eikonal.distance, speed - speed.mean())


def test_tract_maps() -> None:
    dwi, mask = check(tract.phantom, shape=[15, 17, 13], directions=40)
    check(tract.brain_mask, dwi)
    check(tract.tensor, dwi, mask)
    check(tract.qball, dwi, mask)


def test_tract_streamlines() -> None:
    dwi, mask = tract.phantom(shape=[15, 17, 13], directions=40)
    streamlines = check(tract.bootstrap, dwi, mask, mask, seed_count=50, stop_threshold=0.5)
    assert len(check(tract.select, streamlines, stop_after=7)) == 7
    assert check(tract.density, streamlines, mask).sum() > 0


def test_genetics() -> None:
    check(genetics.normal, check(genetics.uniform, shape=[7, 9]))
    check(genetics.complex_uniform, shape=[5])
    founders = check(genetics.random_founders, individuals=20, sites_per_chromosome=100)
    check(genetics.statistics, *founders)
    check(genetics.simulate, *founders, generations=5, recombination_rate=1e-8)
    check(
        genetics.simulate,
        individuals=30,
        generations=9,
        length_bp=9999,
        mutation_rate=1e-5,
        recombination_rate=0,
    )


def test_image() -> None:
    volume = np.random.default_rng(0).random((9, 21, 35), dtype=np.float32)
    check(image.histogram, volume)
    check(image.expression, volume, check(image.otsu, volume), expression="a * b")
