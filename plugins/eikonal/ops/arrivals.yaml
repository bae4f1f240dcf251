summary: The time from each source at each receiver.
description: >
  Receivers between nodes are interpolated from the corners that a front reached. One whose nearest node was not
  reached gets +inf.
include: [shared/receivers.yaml, shared/points.yaml]
outputs:
  arrivals: {dtype: [float32, float64], rank: 2, summary: "The times, as (source, receiver)."}
jobs: [arrivals]
