"""The rows for linear filters."""

from kiln_bench.image.entry import Entry

ENTRIES: list[Entry] = []
