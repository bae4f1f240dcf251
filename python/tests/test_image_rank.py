"""The median and morphology against SciPy and scikit-image."""

from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray
from scipy import ndimage
from skimage import morphology

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
NAMES = {"erode": "erosion", "dilate": "dilation", "open": "opening", "close": "closing"}


def noise(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(5).standard_normal(shape, dtype=np.float32)


def assert_same(actual: Any, expected: Any) -> None:
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("mode", MODES)
def test_median(mode: str) -> None:
    for image, size in [(noise(7, 5, 11), 3), (noise(9, 14), [4, 6]), (noise(12, 37), [18, 23])]:
        options: dict[str, Any] = {"size": size, "mode": mode, "cval": 0.3}
        assert_same(kiln.image.median(image, **options), ndimage.median_filter(image, **options))


@pytest.mark.parametrize("percentile", [0, 30, -7.5, 100])
def test_percentile(percentile: float) -> None:
    image = noise(25, 20)
    expected = ndimage.percentile_filter(image, percentile, size=[18, 23])
    assert_same(kiln.image.median(image, size=[18, 23], percentile=percentile), expected)


def test_cval_is_cut_to_an_integer() -> None:
    image = (4 * noise(5, 6, 7)).astype(np.int8)
    options: dict[str, Any] = {"size": 3, "mode": "constant", "cval": -1.9}
    assert_same(kiln.image.median(image, **options), ndimage.median_filter(image, **options))


@pytest.mark.parametrize("mode", MODES)
def test_grey_morphology_with_even_boxes(mode: str) -> None:
    image = noise(15, 4, 7)
    others = ["white_tophat", "black_tophat", "morphological_gradient"]
    names = {op: f"grey_{name}" for op, name in NAMES.items()} | {op: op for op in others}
    for op, name in names.items():
        for size in [(2, 4, 3), (12, 3, 2)]:
            options: dict[str, Any] = {"size": list(size), "mode": mode, "cval": 0.5}
            assert_same(getattr(kiln.image, op)(image, **options), getattr(ndimage, name)(image, **options))


@pytest.mark.parametrize(("op", "name"), NAMES.items())
def test_binary_morphology(op: str, name: str) -> None:
    mask = ndimage.uniform_filter(noise(12, 15, 17), 5) > 0
    ours, theirs = getattr(kiln.image, op), getattr(ndimage, f"binary_{name}")
    assert_same(ours(mask), theirs(mask))
    assert_same(ours(mask, iterations=2, border_value=1), theirs(mask, iterations=2, border_value=1))
    assert_same(ours(mask, size=[2, 4, 3]), theirs(mask, np.ones((2, 4, 3))))


@pytest.mark.parametrize(("op", "name"), NAMES.items())
def test_scikit_images_footprints_and_border(op: str, name: str) -> None:
    cases = [
        (noise(15, 9, 10), {"radius": 3}, morphology.ball(3)),
        (noise(9, 8, 10), {"radius": 2, "footprint": "diamond"}, morphology.octahedron(2)),
        (noise(40, 45), {"radius": 35}, morphology.disk(35)),
    ]
    for image, options, footprint in cases:
        expected = getattr(morphology, name)(image, footprint, mode="ignore")
        assert_same(getattr(kiln.image, op)(image, mode="ignore", **options), expected)
