"""Ranges, histograms, Otsu's threshold, labels and regions against NumPy, SciPy and scikit-image."""

from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import filters, measure


def two_peaks(dtype: str, seed: int = 0) -> Any:
    random = np.random.default_rng(seed)
    shape = (9, 20, 37)
    return (random.normal(0, 140, shape) + 500 * (random.random(shape) < 0.3) - 170).astype(dtype)


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_range(dtype: str) -> None:
    image = two_peaks(dtype)
    (least, greatest), values = kiln.image.range(image, return_values=True)
    assert (least, greatest) == (image.min(), image.max())
    assert_allclose([values["mean"], values["std"]], [image.mean(dtype=float), image.std(dtype=float)], 1e-13)


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_histogram(dtype: str) -> None:
    image = two_peaks(dtype)
    cases: list[dict[str, Any]] = [
        {},
        {"bins": 999},
        {"bins": 70, "range": [-0.1, 350.3]},
        {"bins": [-9, 0, 2.5, 80]},
    ]
    for options in cases:
        counts, edges = kiln.image.histogram(image, **options)
        expected_counts, expected_edges = np.histogram(image, **options)
        assert_array_equal(edges, expected_edges)
        assert_array_equal(counts, expected_counts, strict=True)


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_otsu_threshold(dtype: str) -> None:
    for seed in range(10):
        image = two_peaks(dtype, seed)
        assert kiln.image.otsu_threshold(image, nbins=256 + seed) == filters.threshold_otsu(image, 256 + seed)


def test_otsu() -> None:
    image = two_peaks("float32")
    assert_array_equal(kiln.image.otsu(image), image > filters.threshold_otsu(image), strict=True)


@pytest.mark.parametrize("connectivity", [1, 2, 3])
def test_label(connectivity: int) -> None:
    image = np.random.default_rng(1).integers(0, 4 * connectivity, (12, 19, 70), np.uint8)
    mask = (image == 1).view(np.uint8)
    expected, count = ndimage.label(mask, ndimage.generate_binary_structure(3, connectivity))
    labels, values = kiln.image.label(mask, connectivity=connectivity, return_values=True)
    assert_array_equal(labels, expected, strict=True)
    assert values["count"] == count
    by_value = kiln.image.label(image, connectivity=connectivity, by_value=True)
    assert_array_equal(by_value, measure.label(image, connectivity=connectivity))


def test_regions() -> None:
    image = two_peaks("float32")
    labels = ndimage.label(image > 100)[0]
    names = {"label": "label", "size": "area"} | {
        f"intensity_{k}": f"intensity_{k}" for k in ("min", "max", "mean", "std")
    }
    for axis in range(3):
        names |= {
            f"centroid_{axis}": f"centroid-{axis}",
            f"begin_{axis}": f"bbox-{axis}",
            f"end_{axis}": f"bbox-{axis + 3}",
        }
    properties = {name.split("-")[0] for name in names.values()}
    expected = measure.regionprops_table(labels, image.astype(float), properties)
    columns = kiln.image.regions(labels, image).columns
    for ours, theirs in names.items():
        assert_allclose(columns[ours], expected[theirs], 1e-12, err_msg=ours)


def test_thousands_of_regions_keep_their_rows() -> None:
    labels = np.random.default_rng(1).permutation(5000).reshape(50, 100).astype("int32")
    columns = kiln.image.regions(labels, labels * np.float32(0.5)).columns
    assert_array_equal(columns["label"], np.arange(1, 5000))
    assert_array_equal(columns["intensity_mean"], columns["label"] / 2)
    assert_array_equal(columns["centroid_0"] * 100 + columns["centroid_1"], np.argsort(labels, None)[1:])
