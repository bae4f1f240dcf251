"""Operations on NumPy arrays, through the plugin in sample/."""

import inspect
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_array_equal

sample = kiln.sample


def noise(*shape: int) -> Any:
    return np.random.default_rng(1).standard_normal(shape, dtype=np.float32)


def reversed_groups(array: Any) -> Any:
    return np.reshape(np.reshape(array, (-1, 4))[::-1], array.shape)


def shifted_by(array: Any, offset: int) -> Any:
    """A copy that starts so many bytes past an aligned address."""
    room = np.zeros(array.nbytes + 1024, np.uint8)
    start = -room.ctypes.data % 512 + offset
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def read_only(array: Any) -> Any:
    array.flags.writeable = False
    return array


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "aligned": lambda a: shifted_by(a, 0),
    "off by an element": lambda a: shifted_by(a, 4),
    "off by a byte": lambda a: shifted_by(a, 1),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "backwards": lambda a: a[::-1].copy()[::-1],
    "swapped": lambda a: a.astype(">f4"),
}


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), read_only], ids=[*LAYOUTS, "read-only"])
def test_an_input_may_lie_in_any_way(layout: Callable[[Any], Any]) -> None:
    result = sample.reverse(layout(noise(37, 12)))
    assert type(result) is np.ndarray
    assert result.flags.writeable
    assert_array_equal(result, reversed_groups(noise(37, 12)), strict=True)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_out_may_lie_in_any_way(layout: Callable[[Any], Any]) -> None:
    out = layout(np.zeros((37, 12), np.float32))
    assert sample.reverse(noise(37, 12), out=out) is out
    assert_array_equal(out, reversed_groups(noise(37, 12)))


@pytest.mark.parametrize("memory", [None, "1M"])
def test_out_may_overlap_the_input(memory: str | None) -> None:
    array = shifted_by(noise(4096), 0)
    sample.reverse(array, out=array, memory=memory)
    assert_array_equal(array, reversed_groups(noise(4096)))
    rows = shifted_by(noise(1025, 1024), 0)
    sample.scale(rows[:-1], out=rows[1:], memory=memory)
    assert_array_equal(rows[1:], 2 * noise(1025, 1024)[:-1])


@pytest.mark.parametrize(
    "out",
    [
        np.zeros(9, np.float32),
        np.zeros(8),
        np.zeros(16)[::2],
        read_only(np.zeros(8, np.float32)),
        [0] * 8,
        (None, None),
    ],
)
def test_an_unfit_out_is_refused(out: Any) -> None:
    with pytest.raises(kiln.InputError, match="'out'"):
        sample.scale(noise(8), out=out)


@pytest.mark.parametrize("shape", [(), (1,), (0,), (3, 0, 2), (1, 1, 5, 1, 3)])
@pytest.mark.parametrize("memory", [None, "1M"])
def test_arrays_without_axes_or_elements(shape: tuple[int, ...], memory: str | None) -> None:
    assert_array_equal(sample.scale(noise(*shape), memory=memory), 2 * noise(*shape), strict=True)


def test_large_arrays_travel_in_chunks() -> None:
    image = np.arange(18_000_004, dtype=np.uint32).view(np.float32)
    assert np.array_equal(sample.reverse(image).view(np.uint32), reversed_groups(image).view(np.uint32))


def test_lists_take_a_type_that_the_port_accepts() -> None:
    assert_array_equal(
        sample.reverse(list(range(8))), np.array([4, 5, 6, 7, 0, 1, 2, 3], np.float32), strict=True
    )


@pytest.mark.parametrize(
    "array",
    [
        np.array(["a"]),
        np.array([None]),
        np.zeros(2, "M8[s]"),
        np.ma.zeros(2),
        "scan.h5",
        np.zeros(2, "f4,f4"),
    ],
)
def test_what_holds_no_plain_numbers_is_refused(array: Any) -> None:
    with pytest.raises(kiln.InputError):
        sample.scale(array)


def test_several_outputs_and_names_that_are_taken() -> None:
    image = noise(70)
    result = sample.pair(image, lambda_=2, device=1, device_="cpu")
    assert_array_equal(result.shifted, 2 * image + 1)
    assert_array_equal(result.positive, image > 0, strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(result)).positive, result.positive)
    mask = np.zeros(70, bool)
    assert sample.pair(image, 2, out=(None, mask))[1] is mask
    assert_array_equal(mask, image > 0)


@pytest.mark.parametrize("memory", [None, "256K"])
def test_an_implied_step_runs_unless_its_input_is_given(memory: str | None) -> None:
    image = noise(300, 500)
    assert_array_equal(sample.triple(image, memory=memory), image + 2 * image)
    assert_array_equal(sample.triple(image, scaled=-image, memory=memory), 0 * image)


def test_a_cap_on_memory_streams_along_any_axis_or_says_why_not() -> None:
    image = noise(2, 3, 100_000)
    assert_array_equal(sample.scale(image, memory="256K"), 2 * image)
    with pytest.raises(kiln.Error, match="memory"):
        sample.reverse(image, memory="256K")


@pytest.mark.parametrize("factor", [3, 3.0, np.float32(3), np.int8(3), np.array(3.0), Fraction(3)])
def test_a_parameter_may_be_any_kind_of_number(factor: Any) -> None:
    assert_array_equal(sample.scale(noise(5), factor), 3 * noise(5))


def test_kept_plans_tell_all_calls_apart() -> None:
    for factor in [*range(300), 0, 1]:
        assert_array_equal(sample.scale(noise(1 + factor % 3), factor), factor * noise(1 + factor % 3))
    with pytest.raises(kiln.InputError, match="'factor' must be a number"):
        sample.scale(noise(2), True)
    kiln.clear_caches()
    assert_array_equal(sample.scale(noise(2), None), 2 * noise(2))


def test_macros_and_accuracy() -> None:
    assert_array_equal(
        sample.reverse(noise(8), macros={"BLOCK": 64}, accuracy="exact"), reversed_groups(noise(8))
    )
    with pytest.raises(kiln.InputError, match="BLOCK cannot be '7'"):
        sample.reverse(noise(8), macros={"BLOCK": 7})
    with pytest.raises(kiln.InputError, match="exact"):
        sample.reverse(noise(8), accuracy="exakt")


def test_mistakes_are_exceptions_of_the_usual_types() -> None:
    with pytest.raises(
        ValueError, match=r"sample\.scale: 'factor' must be a number of at least -100, not '-101'"
    ):
        sample.scale(noise(3), -101)
    with pytest.raises(kiln.InputError, match=r"'image' must be float32, not float64 \(4\)"):
        sample.reverse(np.zeros(4))
    with pytest.raises(kiln.InputError, match="needs the input 'image'"):
        sample.reverse(None)
    with pytest.raises(kiln.InputError, match="'factor' must be a number, a text"):
        sample.scale(noise(3), object())
    endless: list[Any] = []
    endless.append(endless)
    with pytest.raises(kiln.InputError, match="nested"):
        sample.scale(noise(3), endless)
    with pytest.raises(TypeError, match="factr"):
        sample.scale(noise(3), factr=2)
    with pytest.raises(kiln.InputError, match="unknown device"):
        sample.scale(noise(3), device="gpu")
    with pytest.raises(kiln.CompileError, match="no_such_function"):
        sample.broken(noise(3))
    with pytest.raises(MemoryError):
        kiln.genetics.uniform(shape=[2**25, 2**25], memory="1G")


def test_signatures_and_docstrings_come_from_the_manifest() -> None:
    assert str(inspect.signature(sample.scale)).startswith("(image, factor=2.0, *, out=None, device=None")
    assert "factor : a number of at least -100\n    What to multiply by." in sample.scale.__doc__
    assert pickle.loads(pickle.dumps(sample.scale)) is sample.scale
    assert "sample" in dir(kiln)
    with pytest.raises(AttributeError, match="KILN_PLUGIN_PATH"):
        _ = kiln.absent


def test_a_plugin_may_join_the_path_later(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    operation = "{inputs: {a: {}}, outputs: {b: {like: a}}, element: a}"
    (tmp_path / "plugin.yaml").write_text(f"name: run\nops: {{import: {operation}}}")
    with monkeypatch.context() as patch:
        patch.setenv("KILN_PLUGIN_PATH", str(tmp_path))
        assert kiln.plugin("run").__all__ == ["import_"]
    assert callable(kiln.run)
    assert "run" not in kiln.plugins()


def test_threads_may_call_at_once() -> None:
    image = noise(20_000)

    def is_right(factor: int) -> bool:
        result = sample.scale(image, factor % 40, memory="64K" if factor % 50 == 0 else None)
        return np.array_equal(result, factor % 40 * image)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(is_right, range(300)))
