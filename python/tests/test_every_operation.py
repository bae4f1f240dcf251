"""Each shipped operation gives on CuPy's arrays what it gives in a pipeline, which the C++ tests check.

This compiles most of Kiln's kernels, so it runs on the CPU only with KILN_TEST_DEVICES=cpu.
"""

import os
from pathlib import Path

import kiln
import numpy as np
import pytest
from kiln import eikonal, genetics, image, io, tomo, tract
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::kiln.KilnWarning")


def convert(value, change):
    if isinstance(value, kiln.Ragged):
        return kiln.annotate(kiln.Ragged(change(value.data), change(value.offsets)), like=value)
    return kiln.annotate(change(value), like=value) if hasattr(value, "__dlpack__") else value


def parts_of(result):
    arrays = result if isinstance(result, tuple) else (result,)
    return [
        part for one in arrays for part in ([one.data, one.offsets] if hasattr(one, "offsets") else [one])
    ]


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Calls a function both ways, and returns the result on the host."""
    monkeypatch.chdir(tmp_path)
    if kiln.default_device() != "cpu":
        xp = pytest.importorskip("cupy")
    elif os.environ.get("KILN_TEST_DEVICES") == "cpu":
        xp = np
    else:
        pytest.skip("there is no GPU")

    def both_ways(function, *arguments, **keywords):
        expected = function(*arguments, **keywords, memory="2G")
        written = {path: path.read_bytes() for path in Path().glob("same.*") if path.suffix != ".json"}
        for path in written:
            path.unlink()
        if "like : array\n    Results" in function.__doc__:
            keywords["like"] = np.empty(0)
        found = function(
            *(convert(value, xp.array) for value in arguments),
            **{name: convert(value, xp.array) for name, value in keywords.items()},
        )
        for path, content in written.items():
            assert path.read_bytes() == content
            path.unlink()
        if isinstance(expected, dict):
            assert found.keys() == expected.keys()
            return expected
        for ours, theirs in zip(parts_of(found), parts_of(expected), strict=True):
            assert isinstance(ours, xp.ndarray)
            # Sums by atomics come in any order.
            scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=0) if theirs.dtype.kind in "fc" else 0
            on_host = ours if xp is np else ours.get()
            assert_allclose(
                on_host, theirs, rtol=0, atol=1e-5 * scale, strict=True, err_msg=function.__name__
            )
            assert kiln.metadata(ours) == kiln.metadata(theirs)
        return expected

    return both_ways


def noise(*shape):
    return np.random.default_rng(0).random(shape, dtype=np.float32)


def test_image_points_and_geometry(check):
    volume = noise(9, 37, 41)
    check(image.expression, volume, volume[0], expression="a * b + 1")
    check(image.convert, volume, "uint8", scale=255)
    check(image.threshold, volume, above=0.5)
    check(image.rescale, volume, dtype="uint16")
    check(image.crop, volume, [1, 2, 3])
    check(image.pad, volume, 2, mode="reflect")
    check(image.bin, volume, 2)
    check(image.resize, volume, [5, 50, 20])
    check(image.transpose, volume, [2, 0, 1])


def test_image_filters(check):
    volume = noise(9, 37, 41)
    check(image.gaussian, volume, 1.5)
    for function in (image.uniform, image.gradient, image.laplace):
        check(function, volume)
    for name in ("median", "erode", "dilate", "open", "close", "white_tophat", "black_tophat"):
        check(getattr(image, name), volume, 3)
    check(image.morphological_gradient, volume, 3)


def test_image_measures_and_files(check):
    volume = noise(9, 37, 41)
    for function in (image.range, image.histogram, image.otsu_threshold, image.otsu):
        check(function, volume)
    check(image.regions, check(image.label, volume > 0.7), volume)
    check(io.write, volume, "same.npy")
    check(io.preview, volume, "same.png")
    np.save("a.npy", volume)
    check(io.read, "a.npy")


def test_tomo_preparation(check):
    scan = check(tomo.phantom, 64, rows=4, projections=90, center=30.5)
    check(tomo.crop, *scan, rows=[1, 3])
    check(tomo.bin, *scan, factor=[1, 2])
    check(tomo.outliers, *scan)
    transmission = check(tomo.flat_field, *scan, log=False)
    check(tomo.paganin, transmission, 100, energy=25, distance=0.1, pixel_size=1e-6)
    check(tomo.stripes, check(tomo.minus_log, transmission))
    check(tomo.fbp, scan.projections, check(tomo.center, *scan), scan.flats, scan.darks)


def test_tomo_reconstruction(check):
    sinogram = check(tomo.phantom_sinogram, 64, rows=3, projections=90)
    io.write(sinogram, "a.h5")
    check(tomo.read_sinogram, "a.h5", angle_range=[0, 180])
    check(tomo.center_sweep, sinogram, 31.5)
    volume = check(tomo.backproject, check(tomo.filter, sinogram), 31.5)
    check(tomo.iterative, sinogram, 31.5, iterations=3)
    check(tomo.project, check(tomo.phantom_volume, 64, rows=3), sinogram)
    check(tomo.quantize, check(tomo.mask, volume), window=check(tomo.window, volume))


def test_eikonal(check):
    speed = check(eikonal.model, [33, 47])
    times = check(eikonal.travel_time, speed, source=[5, 7])
    check(eikonal.distance, speed > speed.mean())
    check(eikonal.segment, speed, source=[[5, 7], [30, 40]])
    rays = check(eikonal.rays, times, [[30, 40], [2, 44]])
    check(eikonal.write_arrivals, check(eikonal.arrivals, times, [[30, 40]]), "same.tsv")
    check(eikonal.write_rays, rays, "same.tsv")
    check(eikonal.preview, times, rays, path="same.png", size=200)


def test_genetics_draws(check):
    for function in (genetics.uniform, genetics.complex_uniform):
        check(function, [7, 33])
    for function in (genetics.bernoulli, genetics.normal, genetics.poisson):
        check(function, noise(7, 33))
    check(genetics.truncated_normal, noise(7, 33), lower=0, upper=1)
    check(genetics.fit_sfs, np.array([0, 50, 24, 17, 12, 0]), chains=4, iterations=200)


def test_genetics_populations(check):
    founders = check(genetics.random_founders, 20, sites_per_chromosome=70, length_bp=10_000)
    check(genetics.statistics, *founders)
    check(genetics.write_vcf, *founders, "a.vcf")
    check(genetics.read_vcf, "a.vcf")
    run = check(
        genetics.simulate, *founders, generations=5, recombination_rate=1e-4, record_every=1, sample_size=5
    )
    check(genetics.write_records, run.summary, "same.tsv")
    check(genetics.plot_series, run.series, "same.png")


def test_tract_maps(check):
    dwi, mask = check(tract.phantom, [12, 14, 10], directions=40)
    check(tract.brain_mask, dwi)
    check(tract.tensor, dwi, mask)
    check(tract.csd, dwi, mask, response=[1.7e-3, 3e-4, 1000])


def test_tract_streamlines(check):
    dwi, mask = tract.phantom([12, 14, 10], directions=40)
    coefficients, gfa = check(tract.qball, dwi, mask)
    check(tract.bootstrap, dwi, mask, gfa, seed_count=20)
    lines = check(tract.track, coefficients, mask, gfa, seed_count=50)
    check(tract.select, lines, mask, min_length=4)
    check(tract.density, lines, mask)
    check(tract.connectome, lines, kiln.annotate(mask.astype("int32"), like=mask), "same.csv")
    check(tract.preview, lines, path="same.png", size=100)
    check(tract.write_tractogram, lines, "a.trk")
    check(tract.read_tractogram, path="a.trk")
