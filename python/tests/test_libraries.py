"""Arrays of CuPy, PyTorch and JAX. Each test skips without its library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

sample = kiln.sample
IMAGE = np.arange(48, dtype=np.float32).reshape(6, 8)


@pytest.fixture
def cupy() -> Any:
    if kiln.default_device() == "cpu":
        pytest.skip("there is no GPU")
    return pytest.importorskip("cupy")


@pytest.fixture
def side(cupy: Any) -> Iterator[Any]:
    """A current stream that no other waits for."""
    with cupy.cuda.Stream(non_blocking=True) as stream:
        yield stream


def test_cupy_arrays_of_any_layout(cupy: Any) -> None:
    image = cupy.asarray(IMAGE)
    for view in (image, image.T, image[::-1, ::2], image.ravel()[1:45], image[:0]):
        result = sample.reverse(view)
        assert isinstance(result, cupy.ndarray)
        assert_array_equal(result.get(), sample.reverse(view.get()), strict=True)
    for out in (
        cupy.zeros_like(image),
        cupy.zeros((8, 6), "f4").T,
        cupy.zeros(49, "f4")[1:].reshape(6, 8),
        image,
    ):
        assert sample.reverse(image, out=out) is out
        assert_array_equal(out.get(), sample.reverse(IMAGE))
    with pytest.raises(kiln.InputError, match="the arrays are on cuda"):
        sample.scale(image, device="cpu")


def test_cupy_arrays_mix_with_the_host(cupy: Any, tmp_path: Path) -> None:
    assert_array_equal(sample.triple(IMAGE, scaled=cupy.asarray(IMAGE)).get(), 2 * IMAGE)
    assert_array_equal(sample.scale(cupy.asarray(IMAGE), out=np.zeros_like(IMAGE)), 2 * IMAGE)
    kiln.io.write(cupy.asarray(IMAGE), tmp_path / "a.npy")
    assert_array_equal(kiln.io.read(tmp_path / "a.npy", like=cupy.empty(0)).get(), IMAGE)
    large = cupy.arange(600_000, dtype="f4").reshape(2, 3, -1)
    assert_array_equal(sample.triple(large, memory="256K").get(), 3 * large.get())


def test_host_ports_textures_and_ragged_ports_on_cupy_arrays(cupy: Any, side: Any) -> None:
    scan = kiln.tomo.phantom(columns=64, rows=3, projections=90, center=30.5, like=cupy.empty(0))
    center = kiln.tomo.center(*scan)
    assert float(center) == pytest.approx(30.5, abs=0.3)
    on_host = [kiln.annotate(array.get(), like=array) for array in (scan[0], center, *scan[1:])]
    volume = kiln.tomo.fbp(scan[0], center, *scan[1:], macros="tomo_texture")
    assert_allclose(volume.get(), kiln.tomo.fbp(*on_host, macros="tomo_texture", memory="64M"), atol=1e-6)

    times = kiln.eikonal.travel_time(cupy.ones((21, 31), "f4"), source=(10, 5))
    (ray,) = kiln.eikonal.rays(times, receiver=(10, 25))
    assert_allclose(ray.get()[:, 0], 10, atol=1e-3)


def test_torch_tensors() -> None:
    torch = pytest.importorskip("torch")
    for device in ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]:
        image = torch.tensor(IMAGE, device=device, requires_grad=True)
        result = sample.pair(image.T, 2)
        assert result.shifted.device == image.device
        assert torch.equal(result.shifted, 2 * image.T)
        assert torch.equal(result.positive, image.T > 0)
        for out in (torch.zeros(6, 8, device=device), torch.zeros(8, 6, device=device).T):
            assert sample.scale(image, out=out) is out
            assert torch.equal(out, 2 * image)
        negated = torch.complex(image, image).conj().imag
        assert torch.equal(sample.scale(negated), -2 * image)
        with pytest.raises(kiln.InputError, match="no type for the elements of 'image'"):
            sample.scale(image.bfloat16())
        with pytest.raises(kiln.InputError, match="gradient"):
            sample.scale(image, out=image)


def test_a_backward_pass_notices_that_out_has_changed() -> None:
    torch = pytest.importorskip("torch")
    weight, saved = torch.ones(4, requires_grad=True), torch.ones(4)
    loss = (weight * saved).sum()
    sample.scale(saved, out=saved)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert sample.scale(saved, out=torch.zeros(4)).tolist() == [4] * 4


def test_jax_arrays() -> None:
    jax = pytest.importorskip("jax")
    for device in {jax.devices()[0], jax.devices("cpu")[0]}:
        image = jax.device_put(IMAGE, device)
        result = sample.pair(image + 1, 2)
        assert isinstance(result.shifted, jax.Array)
        assert result.shifted.devices() == {device}
        assert_array_equal(result.shifted, 2 * (IMAGE + 1))
        with pytest.raises(kiln.InputError, match="'out'"):
            sample.scale(image, out=image)


class Bare:
    """An array of a library that has DLPack and nothing else."""

    def __init__(self, array: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_dlpack_alone_is_enough() -> None:
    assert_array_equal(sample.scale(Bare(IMAGE)), 2 * IMAGE, strict=True)


def test_dlpack_alone_is_enough_on_a_gpu(cupy: Any, side: Any) -> None:
    result = sample.scale(sample.scale(Bare(cupy.asarray(IMAGE))))
    assert_array_equal(cupy.from_dlpack(result).get(), 4 * IMAGE)
