"""The shipped plugins as functions: metadata, files, ragged arrays, values and warnings."""

import gc
from pathlib import Path

import kiln
import numpy as np
import pytest
from kiln._metadata import remembered
from numpy.testing import assert_allclose, assert_array_equal


def test_every_operation_is_a_documented_function() -> None:
    for name in kiln.plugins():
        module = kiln.plugin(name)
        assert all("Parameters\n" in getattr(module, function).__doc__ for function in module.__all__)
    assert {"read", "write"} <= set(kiln.io.__all__)


def test_metadata_pass_through_operations_and_files(tmp_path: Path) -> None:
    image = kiln.annotate(
        np.ones((2, 3), np.float32),
        axes=["angle", "column"],
        spacing={"column": 0.5},
        units=["rad", "mm"],
        coordinates={0: np.array([0, 1.5])},
        affine=np.diag([1, 2, 3, 1]),
        attributes={"energy": 25},
    )
    known = kiln.metadata(image)
    assert (known.spacing, known.coordinates) == ((None, 0.5), ([0, 1.5], None))
    assert kiln.io.write(kiln.sample.scale(image), tmp_path / "a.h5") == {}
    again = kiln.io.read(tmp_path / "a.h5", dtype=np.float64)
    assert_array_equal(again, np.full((2, 3), 2.0), strict=True)
    assert kiln.metadata(again) == known
    assert kiln.metadata(again + 1).axes == ("", "")
    assert kiln.metadata(kiln.annotate(again + 1, like=again)) == known


def test_metadata_end_with_their_array() -> None:
    gc.collect()
    before = len(remembered)
    out = kiln.sample.scale(kiln.annotate(np.ones(2, np.float32), axes=["x"]))
    assert len(remembered) == before + 1
    kiln.sample.scale(np.ones(2, np.float32), out=out)
    assert len(remembered) == before


@pytest.mark.parametrize(
    "given",
    [
        {"axes": ["x"]},
        {"axes": ["x", "x"]},
        {"axes": [1, 2]},
        {"spacing": -1},
        {"spacing": "wide"},
        {"coordinates": {0: "ab"}},
        {"spacing": {"z": 1}},
        {"coordinates": {0: [1, 2, 3]}},
        {"affine": np.eye(3)},
    ],
)
def test_unfit_metadata_are_refused(given: dict[str, object]) -> None:
    with pytest.raises(kiln.InputError):
        kiln.annotate(np.ones((2, 3)), **given)  # type: ignore[arg-type]


def test_a_file_is_read_afresh_and_never_replaced_by_mistake(tmp_path: Path) -> None:
    path = tmp_path / "a.npy"
    for size in (2, 3):
        np.save(path, np.arange(size))
        assert_array_equal(kiln.io.read(path), np.arange(size))
    with pytest.raises(kiln.InputError, match=r"b\.npy: no such file"):
        kiln.io.read(tmp_path / "b.npy")
    with pytest.raises(kiln.InputError, match="does not exist"):
        kiln.io.write(np.ones(2), tmp_path / "absent/a.npy")


def test_ragged_arrays_go_in_and_out(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    lines = [rng.random((rows, 3), dtype=np.float32) for rows in (4, 1, 70, 2)]
    kiln.tract.write_tractogram(kiln.Ragged.from_lists(lines), tmp_path / "a.tck")
    again = kiln.tract.read_tractogram(path=tmp_path / "a.tck")
    assert [line.tolist() for line in again] == [line.tolist() for line in lines]
    assert_array_equal(again[-1], lines[-1])

    with pytest.warns(kiln.KilnWarning, match=r"^tract\.write_tractogram: the tractogram has no streamlines"):
        kiln.tract.write_tractogram(kiln.Ragged(again.data[:0], again.offsets[:1]), tmp_path / "none.tck")
    assert len(kiln.tract.read_tractogram(path=tmp_path / "none.tck")) == 0
    for offsets in ([0, 5], [0, 80, 77], [0.0, 77.0], []):
        with pytest.raises(kiln.InputError, match="offsets"):
            kiln.tract.write_tractogram(kiln.Ragged(again.data, np.array(offsets)), tmp_path / "b.tck")


def test_a_tables_columns_come_by_name() -> None:
    table = kiln.Ragged.from_lists([np.array([[1, 2], [3, 4]]), np.array([[5, 6]])])
    assert not hasattr(table, "columns")
    kiln.annotate(table, attributes={"columns": ["x", "y"]})
    assert {name: column.tolist() for name, column in table.columns.items()} == {
        "x": [1, 3, 5],
        "y": [2, 4, 6],
    }


def test_rays_find_the_source_that_their_field_remembers() -> None:
    speed = kiln.annotate(np.full((21, 31), 2, np.float32), spacing=0.5)
    times, values = kiln.eikonal.travel_time(speed, source=(10, 5), return_values=True)
    assert times[10, 25] == pytest.approx(5)
    assert values["rounds"] > 0
    (ray,) = kiln.eikonal.rays(times, receiver=np.array([[10, 25]]))
    assert_allclose(sorted(ray[[0, -1]].tolist()), [[10, 5], [10, 25]], atol=1e-3)


def test_a_scan_is_reconstructed_from_plain_arrays() -> None:
    angles = np.arange(60) * np.pi / 60
    chord = 2 * np.sqrt(np.maximum(20**2 - (np.arange(64) - 31.5) ** 2, 0))
    sinogram = np.tile(0.01 * chord, (60, 1, 1)).astype(np.float32)
    volume = kiln.tomo.fbp(kiln.annotate(sinogram, coordinates={0: angles}), 31.5)
    assert volume[0, 22:42, 22:42].mean() == pytest.approx(0.01, rel=0.01)
    assert kiln.metadata(volume).axes == ("slice", "row", "column")

    rows = kiln.annotate(sinogram * np.float32([[0], [1], [0]]), coordinates={0: angles})
    assert_allclose(kiln.tomo.center_sweep(rows, row=1, range=[31.5, 31.5]), volume, atol=1e-6)

    with pytest.warns(kiln.KilnWarning, match="tomo.fbp: .*angles") as caught:
        kiln.tomo.fbp(kiln.annotate(sinogram, coordinates={0: angles**2 / np.pi}), 31.5)
    assert caught[0].filename == __file__


SINOGRAM, SCAN = np.ones((90, 2, 32), np.float32), np.ones((4, 4, 4, 9), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kiln.tomo.fbp(SINOGRAM, 3.5), r"^tomo.fbp: the sinogram has no angles; .* kiln.annotate"),
        (lambda: kiln.tomo.center(SINOGRAM), "^tomo.center: .* the sinogram has no angles"),
        (lambda: kiln.tomo.fbp(SINOGRAM, "auto"), "^tomo.fbp: 'center' must be an array"),
        (lambda: kiln.tract.track(SCAN[..., :6]), r"kiln.annotate\(array, affine="),
        (
            lambda: kiln.tract.tensor(kiln.annotate(SCAN + 1, affine=np.eye(4))),
            "kiln.annotate the attributes",
        ),
        (lambda: kiln.image.expression(SCAN, expression="a + b"), "'b' is not given; .* in Python pass it$"),
        (lambda: kiln.genetics.normal(SCAN, shape=[2]), "leave out 'shape', or that input"),
        (lambda: kiln.sample.reverse(SCAN, memory=100), "^sample.reverse: running .* raise `memory`"),
        (lambda: kiln.sample.scale(SCAN, SCAN), r"^sample.scale: 'factor' .{1,160}\.\.\.\W?$"),
        (lambda: kiln.sample.scale(SCAN, np.broadcast_to(0, (999,) * 3)), "'factor' takes no array of shape"),
        (lambda: kiln.sample.scale([[1, 2], [3]]), "'image' cannot be made into an array"),
        (lambda: kiln.sample.scale(SCAN, memory=[1]), "'memory' must be"),
        (lambda: kiln.genetics.uniform([5], like="cuda"), "'like' must be an array"),
        (lambda: kiln.io.write(SCAN, "a\0.npy"), "null character"),
        (lambda: kiln.annotate(np.float32(3)), "only arrays have metadata"),
    ],
)
def test_mistakes_name_the_operation_and_advise_in_pythons_terms(call, message):
    with pytest.raises(kiln.InputError, match=message):
        call()
