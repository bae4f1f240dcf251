"""How each library's arrays are read and made. No library is imported before one of its arrays is seen."""

import sys
from collections.abc import Callable
from typing import Any

from kiln._engine import Call
from kiln._errors import InputError

HOST = -1  # In place of a GPU's number.

# CUDA's handles.
LEGACY_STREAM = 1
STREAM_OF_THIS_THREAD = 2

_DLPACK_HOSTS = (1, 3)
_DLPACK_GPUS = (2, 13)


class Kind:
    """NumPy's arrays, and whatever it can turn into one. The other kinds differ from this."""

    is_mutable = True
    has_current_stream = False
    """Whether the library orders its work, and the reuse of its memory, by a stream that Kiln can join."""

    def __init__(self) -> None:
        import numpy

        self.np = numpy

    def gpu_of(self, array: Any) -> int:
        return HOST

    def stream(self, gpu: int) -> int:
        return STREAM_OF_THIS_THREAD

    def wait(self, gpu: int) -> None:
        """Until what `export` has returned is ready for any stream."""

    def export(self, array: Any) -> Any:
        """A packed NumPy array or DLPack capsule, which is ready in the order of `stream`."""
        plain = self.np.asarray(array, order="C")
        return plain if plain.dtype.isnative else plain.astype(plain.dtype.newbyteorder("="))

    def export_to_write(self, array: Any) -> Any | None:
        """None where `export` would make a copy."""
        if not array.flags.writeable:
            raise InputError("'out' is read-only")
        return array if array.flags.c_contiguous and array.dtype.isnative else None

    def allocate(
        self, call: Call, output: int, shape: tuple[int, ...], dtype: str, gpu: int
    ) -> tuple[Any, Any]:
        """What `adopt` makes the result of, and its export."""
        array = call.allocate(output, HOST)
        return array, array

    def adopt(self, allocated: Any) -> Any:
        return allocated

    def to_numpy(self, array: Any) -> Any:
        return array

    def from_numpy(self, array: Any, gpu: int) -> Any:
        return array


class CuPyKind(Kind):
    has_current_stream = True

    def __init__(self) -> None:
        super().__init__()
        self.cupy = sys.modules["cupy"]
        self._current_gpu: Callable[[], int] = self.cupy.cuda.runtime.getDevice
        self._current_stream = self.cupy.cuda.get_current_stream

    def gpu_of(self, array: Any) -> int:
        gpu: int = array.data.device_id
        if gpu != self._current_gpu():
            raise InputError(
                f"the array is on another GPU than CuPy is; call it `with cupy.cuda.Device({gpu}):`"
            )
        return gpu

    def stream(self, gpu: int) -> int:
        handle: int = self._current_stream().ptr
        return handle

    def wait(self, gpu: int) -> None:
        self._current_stream().synchronize()

    def export(self, array: Any) -> Any:
        # With -1, CuPy makes no stream wait.
        return (array if array.flags.c_contiguous else array.copy(order="C")).__dlpack__(stream=-1)

    def export_to_write(self, array: Any) -> Any | None:
        return array.__dlpack__(stream=-1) if array.flags.c_contiguous else None

    def allocate(
        self, call: Call, output: int, shape: tuple[int, ...], dtype: str, gpu: int
    ) -> tuple[Any, Any]:
        array = self.cupy.ndarray(shape, dtype)
        return array, array.__dlpack__(stream=-1)

    def to_numpy(self, array: Any) -> Any:
        return array.get()

    def from_numpy(self, array: Any, gpu: int) -> Any:
        return self.cupy.asarray(array)


class TorchKind(Kind):
    has_current_stream = True

    def __init__(self) -> None:
        super().__init__()
        self.torch = sys.modules["torch"]
        # Unlike `Tensor.__dlpack__`, it makes no stream wait.
        self._to_dlpack = self.torch.utils.dlpack.to_dlpack
        # The public way makes a Python object each time, which takes as long as a launch.
        self._raw_stream: Callable[[int], int] = getattr(
            self.torch._C,
            "_cuda_getCurrentRawStream",
            lambda gpu: self.torch.cuda.current_stream(gpu).cuda_stream,
        )

    def gpu_of(self, array: Any) -> int:
        if array.layout != self.torch.strided or not (array.is_cuda or array.is_cpu):
            raise InputError(
                f"a tensor must be dense, on the CPU or CUDA; not {array.layout} on {array.device}"
            )
        return int(array.get_device())

    def stream(self, gpu: int) -> int:
        return self._raw_stream(gpu)

    def wait(self, gpu: int) -> None:
        self.torch.cuda.current_stream(gpu).synchronize()

    def export(self, array: Any) -> Any:
        if not self._is_plain(array):
            array = array.detach().resolve_conj().resolve_neg().contiguous()
        return self._to_dlpack(array)

    def export_to_write(self, array: Any) -> Any | None:
        if array.requires_grad:
            raise InputError("'out' requires a gradient, and Kiln's operations have none")
        # So that a backward pass which needs the old elements fails, as after any change in place.
        if not array.is_inference():
            self.torch.autograd.graph.increment_version(array)
        return self._to_dlpack(array) if self._is_plain(array) else None

    @staticmethod
    def _is_plain(array: Any) -> bool:
        return bool(array.is_contiguous() and not (array.requires_grad or array.is_conj() or array.is_neg()))

    def allocate(
        self, call: Call, output: int, shape: tuple[int, ...], dtype: str, gpu: int
    ) -> tuple[Any, Any]:
        if gpu == HOST:
            array = call.allocate(output, HOST)
            return self.torch.from_numpy(array), array
        tensor = self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=gpu)
        return tensor, self._to_dlpack(tensor)

    def to_numpy(self, array: Any) -> Any:
        return array.numpy(force=True)

    def from_numpy(self, array: Any, gpu: int) -> Any:
        return self.torch.from_numpy(array).to("cpu" if gpu == HOST else f"cuda:{gpu}")


class StandardKind(Kind):
    """Any other library that has DLPack, such as JAX. Calls on its arrays wait.

    Without the array API it cannot make results, which are then NumPy's or, on a GPU, objects with DLPack.
    """

    is_mutable = False

    def __init__(self, example: Any) -> None:
        super().__init__()
        self.namespace = example.__array_namespace__() if hasattr(example, "__array_namespace__") else None

    def gpu_of(self, array: Any) -> int:
        device, number = array.__dlpack_device__()
        if device not in _DLPACK_HOSTS + _DLPACK_GPUS:
            raise InputError("an array must be on the CPU or on a CUDA device")
        return int(number) if device in _DLPACK_GPUS else HOST

    def stream(self, gpu: int) -> int:
        return LEGACY_STREAM

    def export(self, array: Any) -> Any:
        if self.gpu_of(array) == HOST:
            return super().export(self.np.from_dlpack(array))
        # Each call has one stream, and the array's library is not always the one that chose it.
        if hasattr(array, "block_until_ready"):
            array.block_until_ready()
        return array.__dlpack__(stream=LEGACY_STREAM)

    def allocate(
        self, call: Call, output: int, shape: tuple[int, ...], dtype: str, gpu: int
    ) -> tuple[Any, Any]:
        array = call.allocate(output, gpu)
        return array, array

    def adopt(self, allocated: Any) -> Any:
        return allocated if self.namespace is None else self.namespace.from_dlpack(allocated)

    def to_numpy(self, array: Any) -> Any:
        return self.np.asarray(array) if hasattr(array, "__array__") else self.np.from_dlpack(array)

    def from_numpy(self, array: Any, gpu: int) -> Any:
        return (self.namespace or self.np).asarray(array)


class _KindsByType(dict[type, Kind | None]):
    def of(self, value: object) -> Kind | None:
        """None for what is no array, such as a list or a number."""
        try:
            return self[type(value)]
        except KeyError:
            return self.setdefault(type(value), self._recognise(value))

    def _recognise(self, value: object) -> Kind | None:
        for module, name, kind in (("cupy", "ndarray", CuPyKind), ("torch", "Tensor", TorchKind)):
            base = getattr(sys.modules.get(module), name, None)
            if base is not None and isinstance(value, base):
                return self.setdefault(base, kind())
        import numpy as np

        if isinstance(value, np.ma.MaskedArray):
            raise InputError("Kiln would ignore a masked array's mask; pass `array.filled(value)`")
        if isinstance(value, np.generic):
            return None
        has_dlpack = hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)
        if has_dlpack and (hasattr(value, "__array_namespace__") or not hasattr(value, "__array__")):
            return StandardKind(value)
        return numpy_kind() if hasattr(value, "__array__") else None


_kinds = _KindsByType()
kind_of = _kinds.of


def numpy_kind() -> Kind:
    import numpy as np

    kind = _kinds.get(np.ndarray)
    if kind is None:
        kind = _kinds[np.ndarray] = Kind()
    return kind
