"""Runs of lists, such as streamlines and rays."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any, Generic, SupportsIndex, TypeVar

from kiln._errors import InputError

ArrayT = TypeVar("ArrayT")


class Ragged(Generic[ArrayT]):
    """Lists of any number of rows. List i is `data[offsets[i] : offsets[i + 1]]`."""

    def __init__(self, data: ArrayT, offsets: ArrayT) -> None:
        self.data = data
        self.offsets = offsets

    @staticmethod
    def from_lists(lists: Iterable[Any]) -> "Ragged[Any]":
        """Pack one or more NumPy arrays that differ only in their number of rows."""
        import numpy as np

        arrays = [np.asarray(one) for one in lists]
        if not arrays:
            raise InputError("there are no lists from which to take the shape and type of a row")
        return Ragged(np.concatenate(arrays), np.cumsum([0, *map(len, arrays)], dtype=np.int64))

    @property
    def columns(self) -> dict[str, ArrayT]:
        """Where the rows are those of a table, a view of each column by name, through all lists."""
        from kiln._metadata import metadata

        data: Any = self.data
        names = metadata(self).attributes.get("columns")
        if not isinstance(names, list) or tuple(data.shape[1:]) != (len(names),):
            raise AttributeError("the rows have no names for their columns, in the attribute 'columns'")
        return {name: data[:, index] for index, name in enumerate(names)}

    def __len__(self) -> int:
        offsets: Any = self.offsets
        return len(offsets) - 1

    def __getitem__(self, index: SupportsIndex) -> ArrayT:
        data: Any = self.data
        offsets: Any = self.offsets
        position = range(len(self))[operator.index(index)]
        rows: ArrayT = data[int(offsets[position]) : int(offsets[position + 1])]
        return rows

    def __iter__(self) -> Iterator[ArrayT]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        data: Any = self.data
        return f"<kiln.Ragged of {len(self)} lists: {data.dtype} {tuple(data.shape)}>"
