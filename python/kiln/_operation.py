"""One call of an operation, from the caller's arrays to the results."""

import warnings
from collections.abc import Callable
from typing import Any

from kiln._engine import Call, Spec
from kiln._errors import Error, InputError, KilnWarning
from kiln._kinds import HOST, STREAM_OF_THIS_THREAD, Kind, kind_of, numpy_kind
from kiln._metadata import remember, remembered
from kiln._plain import bytes_of
from kiln._ragged import Ragged
from kiln._session import session

_NO_METADATA = (None, None)


class Site:
    """Where a call runs and its results go: with its first array on a GPU, or else with its first array."""

    __slots__ = ("gpu", "guests", "kind")

    def __init__(self, arrays: list[Any]) -> None:
        leader: Kind | None = None
        self.gpu = HOST
        self.guests: tuple[Kind, ...] = ()  # Other libraries with arrays on the GPU.
        for array in arrays:
            if array is None:
                continue
            dense = array.data if isinstance(array, Ragged) else array
            kind = kind_of(dense)
            if kind is None:
                continue
            gpu = kind.gpu_of(dense)
            if gpu == HOST:
                leader = leader or kind
            elif self.gpu == HOST:
                leader, self.gpu = kind, gpu
            elif gpu != self.gpu:
                raise InputError(f"the arrays must be on one GPU, not on cuda:{self.gpu} and cuda:{gpu}")
            elif kind is not leader:
                self.guests += (kind,)
        self.kind = leader or numpy_kind()

    def device(self, asked: object) -> str:
        if self.gpu == HOST:
            return "auto" if asked is None else str(asked)
        own = f"cuda:{self.gpu}"
        if asked is not None and str(asked) not in ("auto", "cuda", own):
            raise InputError(
                f"'device' is {asked!r}, but the arrays are on {own}; move them, or leave it out"
            )
        return own

    def run(self, call: Call, outputs: list[Any], memory: int) -> tuple[dict[str, Any], list[str], list[Any]]:
        if self.gpu == HOST:
            return call.run(outputs, STREAM_OF_THIS_THREAD, True, memory)
        for guest in self.guests:
            guest.wait(self.gpu)
        waits = bool(self.guests) or not self.kind.has_current_stream
        return call.run(outputs, self.kind.stream(self.gpu), waits, memory)


class Operation:
    def __init__(self, description: dict[str, Any], bundle: Callable[..., Any] | None) -> None:
        """`bundle` makes one result of several outputs."""
        self.name: str = description["name"]
        self.inputs: list[dict[str, Any]] = description["inputs"]
        self.no_outs = [None] * len(description["outputs"])
        self.bundle = bundle
        params = {param["name"] for param in description["params"]}
        self.shared_names = [
            (i, port["name"]) for i, port in enumerate(self.inputs) if port["name"] in params
        ]

    def call(
        self,
        arrays: list[Any],
        params: dict[str, Any],
        out: Any,
        like: Any,
        device: object,
        memory: int | str | None,
        return_values: bool,
    ) -> Any:
        for index, name in self.shared_names:
            if kind_of(params[name]) is None:
                arrays[index] = None
            else:
                params[name] = None
        try:
            outs: list[Any] = self.no_outs if out is None else self._outs(out)
            if like is not None and kind_of(like) is None:
                raise InputError(f"'like' must be an array, not {like!r}")
            site = Site(arrays if out is None and like is None else [like, *arrays, *outs])
            inputs = [_input(self.inputs[i], array) for i, array in enumerate(arrays) if array is not None]
            call = session().bind(self.name, site.device(device), inputs, params)

            specs = call.outputs()
            made, exports = [], []
            for index, (shape, dtype, _) in enumerate(specs):
                if outs[index] is not None:
                    array, export = _room_in(outs[index], call, index, shape, dtype)
                elif shape is not None:
                    array, export = site.kind.allocate(call, index, shape, dtype, site.gpu)
                else:
                    array = export = None
                made.append(array)
                exports.append(export)

            values, messages, ragged = site.run(call, exports, 0 if memory is None else bytes_of(memory))
        except Error as error:
            if not str(error).startswith(f"{self.name}: "):
                error.args = (f"{self.name}: {error}",)
            raise

        for message in messages:
            warnings.warn(f"{self.name}: {message}", KilnWarning, stacklevel=3)
        for index, (shape, _, spec) in enumerate(specs):
            if shape is None:
                made[index] = Ragged(*(site.kind.from_numpy(part, site.gpu) for part in ragged.pop(0)))
            elif outs[index] is None:
                made[index] = site.kind.adopt(made[index])
            elif made[index] is not outs[index]:
                outs[index][...] = made[index]
                made[index] = outs[index]
            remember(made[index], spec)

        if not made:
            return values
        result = made[0] if self.bundle is None else self.bundle(*made)
        return (result, values) if return_values else result

    def _outs(self, out: Any) -> list[Any]:
        outs = list(out) if isinstance(out, tuple) else [out]
        if len(outs) != len(self.no_outs):
            raise InputError(f"'out' must be a tuple of {len(self.no_outs)}, each an array or None")
        return outs


def _input(port: dict[str, Any], array: Any) -> tuple[str, Any, Spec | None, Any]:
    spec = remembered.get(id(array), _NO_METADATA)[0]
    if isinstance(array, Ragged):
        offsets = _on_host(array.offsets)
        is_integral = offsets.dtype.kind in "iu"
        return port["name"], _on_host(array.data), spec, offsets.astype("int64") if is_integral else offsets
    kind = kind_of(array)
    return port["name"], _from_numbers(array, port) if kind is None else kind.export(array), spec, None


def _on_host(array: Any) -> Any:
    return numpy_kind().export((kind_of(array) or numpy_kind()).to_numpy(array))


def _from_numbers(numbers: Any, port: dict[str, Any]) -> Any:
    """A number or a list has no type of its own, and so takes one that the port accepts."""
    try:
        array = numpy_kind().export(numbers)
    except (ValueError, TypeError) as error:
        raise InputError(f"'{port['name']}' cannot be made into an array: {error}") from None
    floats = [name for name in port["dtypes"] if name.startswith("float")]
    needs_a_type = floats and array.dtype.kind in "biuf" and array.dtype.name not in port["dtypes"]
    return array.astype(max(floats)) if needs_a_type else array


def _room_in(out: Any, call: Call, index: int, shape: tuple[int, ...] | None, dtype: str) -> tuple[Any, Any]:
    """`out` itself where the engine can write there, else an array to copy from; and its export."""
    kind = kind_of(out)
    if kind is None or not kind.is_mutable or not hasattr(out, "__dlpack__") or shape is None:
        raise InputError("'out' must be an array of NumPy, CuPy or PyTorch, and stand for a dense output")
    export = kind.export_to_write(out)
    if export is not None:
        return out, export
    own_dtype = getattr(out.dtype, "name", str(out.dtype).removeprefix("torch."))
    if (tuple(out.shape), own_dtype) != (shape, dtype):
        raise InputError(f"'out' is {own_dtype} {tuple(out.shape)}, but the result is {dtype} {shape}")
    return kind.allocate(call, index, shape, dtype, kind.gpu_of(out))
