"""Element-wise operations and geometry against NumPy, SciPy and scikit-image, whole and in slabs."""

import json
from pathlib import Path
from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, special
from skimage import exposure, measure, transform

NUMPY_MODES = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}


def noise(*shape: int, dtype: str = "float32", seed: int = 5) -> Any:
    random = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, np.dtype(dtype), True)
    return random.standard_normal(shape).astype(dtype)


def assert_same(actual: Any, expected: Any) -> None:
    assert_array_equal(actual, expected, strict=True)


def whole_and_in_slabs(op: str, *images: Any, **params: Any) -> Any:
    """The result, which must be the same with less memory than its arrays take."""
    function = getattr(kiln.image, op)
    whole = function(*images, **params)
    assert_same(function(*images, **params, memory=images[0].nbytes + whole.nbytes - 1), whole)
    return whole


def test_every_real_function() -> None:
    a, b = noise(40, 9, dtype="float64"), noise(9, dtype="float64", seed=6)
    a[0] = [np.nan, np.inf, -np.inf, 0, -0.0, 0.5, 1.5, 2.5, -1]
    of_one = """abs sign square sqrt cbrt floor ceil trunc rint round exp exp2 expm1 log log2 log10 log1p
        sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh erf isnan isinf isfinite"""
    of_two = "power hypot minimum maximum fmin fmax arctan2"
    texts = [f"{name}(a)" for name in of_one.split()] + [f"{name}(a, b)" for name in of_two.split()]
    texts += ["a // b", "a % b", "a ** 3", "clip(a, b, 1)"]
    # One kernel has them all, and the plane picks among them.
    text = "nan"
    for index, member in enumerate(texts):
        text = f"where(c == {index}, {member}, {text})"
    planes = np.indices((len(texts), *a.shape), "uint8")[0]
    results = kiln.image.expression(a, b, planes, expression=text, macros={"WIDTH": 1, "PPT": 1})
    for member, actual in zip(texts, results, strict=True):
        with np.errstate(all="ignore"):
            expected = eval(member, vars(np) | {"erf": special.erf, "a": a, "b": b})
        assert_allclose(actual, expected, rtol=1e-14, err_msg=member)


@pytest.mark.parametrize(
    ("text", "dtype"),
    [("(a + b) // 2", "uint16"), ("a + b", "uint32"), ("(a - b >> 3) * (a & 0xff) % -1000", "int32")],
)
def test_integers_are_exact_in_the_narrowest_type(text: str, dtype: str) -> None:
    a, b = noise(90, 33, 67, dtype="uint16"), noise(33, 67, dtype="uint16", seed=6)
    expected = eval(text, {"a": a.astype(object), "b": b.astype(object)})
    assert_same(whole_and_in_slabs("expression", a, b, expression=text), expected.astype(dtype))


def test_types_ranges_and_thresholds() -> None:
    image, counts = noise(70, 33, 67), noise(70, 33, 67, dtype="uint16")
    expected = np.clip(np.rint(image * 255), 0, 255).astype("uint8")
    assert_same(kiln.image.convert(image, dtype="uint8", scale=255), expected)
    assert_same(kiln.image.convert(counts, dtype="int8", saturate=False), counts.astype("int8"))
    assert_same(kiln.image.threshold(image, above=0.2, below=0.7), (image > 0.2) & (image < 0.7))
    for source in (image, counts):
        expected = exposure.rescale_intensity(source, out_range="uint8")
        assert_same(whole_and_in_slabs("rescale", source, dtype="uint8"), expected)
    # Many of these values fall on a step's edge, where a quotient's last bit decides.
    for ends in [(1000, 60000), *((7, 7 + 255 * steps) for steps in range(1, 250, 3))]:
        every = np.arange(65536, dtype="uint16")
        expected = exposure.rescale_intensity(every, ends, "uint8")
        assert_same(kiln.image.rescale(every, in_range=ends, dtype="uint8"), expected)


def test_neighbouring_steps_are_one_launch(tmp_path: Path) -> None:
    image = noise(5, 31, 40)
    np.save(tmp_path / "in.npy", image)
    steps = [
        {"op": "io.read", "path": str(tmp_path / "in.npy")},
        {"op": "image.expression", "expression": "abs(a) * 900"},
        {"op": "image.convert", "dtype": "uint16"},
        {"op": "image.rescale", "in_range": "uint10", "dtype": "uint8"},
        {"op": "image.threshold", "above": 100},
        {"op": "io.write", "path": str(tmp_path / "out.npy")},
    ]
    (tmp_path / "steps.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
    report = kiln.run(tmp_path / "steps.yaml")
    assert [kernel["launches"] for step in report["steps"] for kernel in step["kernels"]] == [1]
    counts = np.rint(abs(image) * 900).astype("uint16")
    assert_same(np.load(tmp_path / "out.npy"), exposure.rescale_intensity(counts, "uint10", "uint8") > 100)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_random_crops_pads_and_transpositions(dtype: str) -> None:
    random = np.random.default_rng(1)
    as_on_a_gpu = {"gather.BYTES": 16}
    for _ in range(150):
        shape = random.choice([1, 3, 8, 16, 37], random.integers(0, 3)).tolist()
        shape.insert(random.integers(len(shape) + 1), int(random.integers(1, 300)))
        image = noise(*shape, dtype=dtype)
        is_changed = random.random(len(shape)) < 0.6

        start, stop = (is_changed * random.integers(0, np.add(shape, 1) // 2) for _ in range(2))
        step = np.where(is_changed, random.choice([1, 1, 1, 2, -1, -3], len(shape)), 1)
        ends = np.where(step > 0, [start, shape - stop], [-1 - start, stop - 1 - shape])
        expected = image[tuple(map(slice, *ends, step))]
        assert_same(
            kiln.image.crop(image, start=ends[0], stop=ends[1], step=step, macros=as_on_a_gpu), expected
        )

        width = is_changed[:, None] * random.choice([0, 1, 5, 16, 40], (len(shape), 2))
        mode = str(random.choice(list(NUMPY_MODES)))
        constant = {"constant_values": 7.75} if mode == "constant" else {}
        expected = np.pad(image, width, NUMPY_MODES[mode], **constant)
        assert_same(kiln.image.pad(image, width=width, mode=mode, cval=7.75, macros=as_on_a_gpu), expected)

        axes, flip = random.permutation(len(shape)).tolist(), np.flatnonzero(is_changed).tolist()
        assert_same(kiln.image.transpose(image, axes=axes, flip=flip), np.flip(image, flip).transpose(axes))


def test_elements_move_alike_in_slabs() -> None:
    image = noise(150, 41, 70, dtype="uint8")
    assert_same(whole_and_in_slabs("crop", image, start=[9, 0, 0]), image[9:])
    assert_same(whole_and_in_slabs("crop", image, start=[-3, 2, 1], step=[-2, 1, 1]), image[-3::-2, 2:, 1:])
    assert_same(whole_and_in_slabs("transpose", image), image.T)
    for mode, name in NUMPY_MODES.items():
        for width in ([(30, 4), (0, 0), (0, 0)], [(3, 2), (0, 0), (1, 90)]):
            assert_same(whole_and_in_slabs("pad", image, width=width, mode=mode), np.pad(image, width, name))


@pytest.mark.parametrize(
    ("dtype", "factor", "func", "bins"),
    [("uint16", 2, "mean", 4), ("float32", (3, 1, 2), "max", 2), ("int8", (1, 2, 5), "sum", 1)],
)
def test_bins(dtype: str, factor: Any, func: str, bins: int) -> None:
    for width in (64, 67, 70):
        image = noise(91, 33, width, dtype=dtype)
        actual = whole_and_in_slabs("bin", image, factor=factor, func=func, cval=1.5, macros={"PPT": bins})
        assert_array_equal(actual, measure.block_reduce(image, factor, getattr(np, func), cval=1.5))


def check_resize(image: Any, shape: Any, order: int, mode: str, macros: Any = None) -> None:
    options = {"shape": shape, "order": order, "mode": mode, "cval": 0.5, "macros": macros}
    if len(image) >= 60 and mode != "wrap":
        actual = whole_and_in_slabs("resize", image, **options)
    else:
        actual = kiln.image.resize(image, **options)
    expected = transform.resize(image.astype(float), shape, order, NUMPY_MODES[mode], cval=0.5)
    assert_allclose(actual, expected, rtol=0, atol=3e-6)


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("mode", NUMPY_MODES)
def test_resize(mode: str, order: int) -> None:
    # On an axis of fewer than 7, the cubic prefilter of some versions of SciPy is itself inexact.
    for old, new in [((150, 19, 30), (64, 40, 23)), ((37, 50), (111, 17)), ((21, 30, 7), (50, 20))]:
        check_resize(noise(*old), new, order, mode)


@pytest.mark.parametrize(
    ("old", "new", "order", "macros"),
    [
        ((140, 38, 136), (70, 19, 68), 1, {"KERNEL": "tiles"}),
        ((60, 2, 13, 23), (60, 2, 39, 69), 1, {"KERNEL": "tiles"}),
        ((70, 9, 43), (90, 20, 33), 3, {"KERNEL": "axis", "PPT": 4}),
    ],
)
def test_resizing_kernels_for_gpus(old: Any, new: Any, order: int, macros: Any) -> None:
    image = noise(*old)
    for mode in ("mirror", "constant", *(["wrap"] if order == 3 else [])):
        check_resize(image, new, order, mode, macros)

    image.flat[::997] = np.nan
    options = {"shape": new, "order": order, "clip": False}
    expected = kiln.image.resize(image, **options, macros={"KERNEL": "axis", "PPT": 1})
    assert_allclose(kiln.image.resize(image, **options, macros=macros), expected, rtol=0, atol=3e-6)


def test_clipping_undoes_a_dark_border_but_keeps_infinities() -> None:
    image = noise(40, 30) + 100
    expected = transform.resize(image.astype(float), (13, 10), 0, "constant")
    assert_allclose(kiln.image.resize(image, shape=[13, 10], order=0, mode="constant"), expected, rtol=1e-6)
    image[20, 20] = np.inf
    assert kiln.image.resize(image, shape=[13, 10], mode="constant").max() == np.inf


def test_nearest_resizing_is_zoom() -> None:
    labels = noise(14, 33, 70, dtype="int16")
    for scale in (0.5, 0.3, 1.5, 2):
        expected = ndimage.zoom(labels, scale, order=0, mode="mirror", grid_mode=True)
        assert_same(kiln.image.resize(labels, scale=scale, order=0), expected)
    halves = noise(5, 40, dtype="float16")
    assert_same(kiln.image.resize(halves, scale=2, order=0), halves.repeat(2, 0).repeat(2, 1))
