"""The linear filters against SciPy, NumPy and scikit-image."""

import kiln
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import filters

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]


def noise(*shape):
    return np.random.default_rng(5).standard_normal(shape, dtype=np.float32)


def assert_close(actual, expected):
    assert actual.dtype == np.float32
    assert_allclose(actual, expected, rtol=1e-6, atol=2e-6)


def compare(ours, theirs, image, **options):
    assert_close(ours(image, **options), theirs(image.astype(np.float64), **options))


@pytest.mark.parametrize("mode", MODES)
def test_gaussian(mode):
    cases = [
        (noise(7, 3, 21), {"sigma": 1}),
        (noise(9, 14), {"sigma": [1.3, 30], "order": [1, 2]}),
        (noise(9, 14, 3), {"sigma": [2, 0.8], "order": [0, 3], "axes": [1, 0], "truncate": 2.6}),
        (noise(12, 5), {"sigma": 3, "radius": [2, 7]}),
        (noise(11), {"sigma": 2}),
    ]
    for image, options in cases:
        compare(kiln.image.gaussian, ndimage.gaussian_filter, image, mode=mode, cval=0.3, **options)


@pytest.mark.parametrize("mode", MODES)
def test_uniform(mode):
    for image, size in [(noise(7, 5, 11), 3), (noise(9, 14), [4, 30])]:
        compare(kiln.image.uniform, ndimage.uniform_filter, image, size=size, mode=mode, cval=0.3)


@pytest.mark.parametrize("mode", MODES)
def test_derivatives_of_a_gaussian(mode):
    options = {"sigma": [1, 0.6, 2], "mode": mode, "cval": 0.3}
    compare(kiln.image.gradient, ndimage.gaussian_gradient_magnitude, noise(7, 5, 11), **options)
    compare(kiln.image.laplace, ndimage.gaussian_laplace, noise(7, 5, 11), **options)


@pytest.mark.parametrize("mode", MODES)
def test_differences(mode):
    image, options = noise(7, 5, 11), {"mode": mode, "cval": 0.3}
    expected = ndimage.sobel(image.astype(np.float64), 1, **options)
    assert_allclose(kiln.image.gradient(image, method="sobel", axis=1, **options), expected, atol=1e-5)
    compare(kiln.image.laplace, ndimage.laplace, noise(9, 14), **options)


def test_prewitt():
    image = noise(9, 14)
    expected = np.hypot(*(ndimage.prewitt(image.astype(np.float64), axis) for axis in (0, 1)))
    assert_close(kiln.image.gradient(image, method="prewitt"), expected)
    assert_close(
        kiln.image.gradient(image, method="prewitt") / np.float32(3 * 2**0.5), filters.prewitt(image)
    )


def test_spacing_gives_sigma_and_derivatives_their_unit():
    image = kiln.annotate(noise(6, 7, 9), axes=["z", "y", "x"], spacing={"z": 2, "y": 0.5, "x": 1.25})
    expected = np.linalg.norm(np.gradient(image.astype(np.float64), 2, 0.5, 1.25), axis=0)
    assert_close(kiln.image.gradient(image, spacing=True), expected)
    expected = ndimage.gaussian_filter(image.astype(np.float64), [0.5, 2, 0.8], order=[0, 1, 0]) / 0.5
    assert_close(kiln.image.gradient(image, sigma=1, axis="y", spacing=True), expected)


def test_integers_give_reals_unless_a_type_is_named():
    picture = np.random.default_rng(1).integers(0, 256, (13, 17, 3), np.uint8)
    expected = filters.gaussian(picture, sigma=1.5, channel_axis=-1, preserve_range=True)
    options = {"sigma": 1.5, "axes": [0, 1], "mode": "nearest"}
    assert_close(kiln.image.gaussian(picture, **options), expected)
    rounded = kiln.image.gaussian(picture, dtype="uint8", **options)
    assert_array_equal(rounded, np.rint(expected).astype(np.uint8), strict=True)


def test_a_memory_cap_changes_nothing():
    volume = noise(60, 40, 50)
    assert_array_equal(
        kiln.image.gaussian(volume, sigma=1, memory="500K"), kiln.image.gaussian(volume, sigma=1)
    )
