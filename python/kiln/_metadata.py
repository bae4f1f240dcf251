"""What Kiln knows of an array beyond its elements. It is kept beside the array, which stays a plain one."""

import math
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, SupportsFloat, TypeVar

from kiln._engine import Spec
from kiln._errors import InputError
from kiln._kinds import kind_of
from kiln._ragged import Ragged

ArrayT = TypeVar("ArrayT")

# By the array's id, for as long as it lives.
remembered: dict[int, tuple[Spec, object]] = {}


def remember(array: object, spec: Spec | None) -> None:
    key = id(array)
    if spec is None:
        remembered.pop(key, None)
    else:
        forget = remembered.pop
        remembered[key] = spec, weakref.ref(array, lambda _: forget(key, None))


@dataclass(frozen=True)
class Metadata:
    """The first four have an entry for each axis."""

    axes: tuple[str, ...]
    spacing: tuple[float | None, ...]
    units: tuple[str, ...]
    coordinates: tuple[list[float] | None, ...]
    affine: list[list[float]] | None
    """From indices to world coordinates, 4 x 4."""
    attributes: dict[str, Any]


def _shape_of(array: Any) -> tuple[int, ...]:
    """A ragged array has an axis of lists and one of rows, whose sizes do not count."""
    if isinstance(array, Ragged):
        return (0, 0, *array.data.shape[1:])
    if kind_of(array) is None or not hasattr(array, "shape"):
        raise InputError(f"only arrays have metadata, and a {type(array).__name__} is none")
    return tuple(array.shape)


def metadata(array: object) -> Metadata:
    """What an operation or `annotate` has said of this array. Its views and copies have none."""
    shape = _shape_of(array)
    spec, _ = remembered.get(id(array), (None, None))
    if spec is None or (not isinstance(array, Ragged) and tuple(spec.shape()) != shape):
        blank, unset = ("",) * len(shape), (None,) * len(shape)
        return Metadata(blank, unset, blank, unset, None, {})
    known = spec.describe()
    affine = known["affine"] and [known["affine"][start : start + 4] for start in range(0, 16, 4)]
    axes, spacing, units, coordinates = (
        tuple(known[key]) for key in ("axes", "spacing", "units", "coordinates")
    )
    return Metadata(axes, spacing, units, coordinates, affine, known["attributes"])


def annotate(
    array: ArrayT,
    /,
    *,
    like: object = None,
    axes: Sequence[str] | None = None,
    spacing: float | Sequence[float | None] | Mapping[str | int, float] | None = None,
    units: str | Sequence[str] | Mapping[str | int, str] | None = None,
    coordinates: Sequence[Any] | Mapping[str | int, Any] | None = None,
    affine: Any = None,
    attributes: Mapping[str, object] | None = None,
) -> ArrayT:
    """Add to an array's metadata, and return the same array.

    Parameters
    ----------
    like
        An array, or a `Metadata`, to start from in place of what the array has.
    axes
        A name for each axis.
    spacing, units, coordinates
        An entry for each axis, or a mapping from some axes' names or indices. One spacing or unit serves all.
    affine
        From indices to world coordinates, 4 x 4.
    attributes
        Named values, such as a scan's `b_values`.
    """
    shape = _shape_of(array)
    fields = asdict(like if isinstance(like, Metadata) else metadata(array if like is None else like))
    if axes is not None:
        fields["axes"] = list(axes)
    names = list(fields["axes"])
    given = {"axes": None, "spacing": spacing, "units": units, "coordinates": coordinates}
    for key, entries in given.items():
        fields[key] = _for_each_axis(list(fields[key]), entries, names)
        if len(fields[key]) != len(shape):
            raise InputError(f"'{key}' has {len(fields[key])} entries, but the array has {len(shape)} axes")
    _check_texts(fields["axes"], fields["units"])
    fields["spacing"] = [_spacing(step) for step in fields["spacing"]]
    fields["coordinates"] = [
        None if positions is None else _numbers(positions, (size,), f"the coordinates of axis {axis}")
        for axis, (positions, size) in enumerate(zip(fields["coordinates"], shape, strict=True))
    ]
    matrix = fields["affine"] if affine is None else affine
    fields["affine"] = None if matrix is None else _numbers(matrix, (4, 4), "'affine'")
    fields["attributes"].update(attributes or {})
    remember(array, Spec(fields, shape))
    return array


def _for_each_axis(known: list[Any], given: Any, names: list[str]) -> list[Any]:
    if given is None:
        return known
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        return [given] * len(known)
    if not isinstance(given, Mapping):
        return list(given)
    for axis, entry in given.items():
        if axis not in names and axis not in range(-len(known), len(known)):
            raise InputError(f"the array has no axis {axis!r}; its axes are {names}")
        known[names.index(axis) if isinstance(axis, str) else axis] = entry
    return known


def _check_texts(axes: list[Any], units: list[Any]) -> None:
    if not all(isinstance(text, str) for text in axes + units):
        raise InputError(f"axes and units must be texts, not {axes} and {units}")
    named = [name for name in axes if name]
    if len(set(named)) < len(named):
        raise InputError(f"each axis needs a name of its own, not {axes}")


def _spacing(step: Any) -> float | None:
    if step is not None and not (isinstance(step, SupportsFloat) and 0 < float(step) < math.inf):
        raise InputError(f"a spacing must be a positive number, not {step!r}")
    return None if step is None else float(step)


def _numbers(given: Any, shape: tuple[int, ...], what: str) -> list[float]:
    import numpy as np

    try:
        numbers = np.asarray(given.tolist() if hasattr(given, "tolist") else given, dtype=np.float64)
    except (ValueError, TypeError):
        numbers = None
    if numbers is None or numbers.shape != shape or not np.isfinite(numbers).all():
        raise InputError(f"{what} must be {' x '.join(map(str, shape))} finite numbers")
    return list(numbers.ravel().tolist())
