summary: The path from each receiver back to its source.
description: >
  There is a list for each field and receiver, in that order, with points about half a cell apart. It is empty if
  the receiver was not reached.
include: [shared/receivers.yaml, shared/points.yaml]
outputs:
  rays: {dtype: float64, rank: 3, ragged: true, summary: "Points in the step's `coordinates`."}
jobs: [rays]
