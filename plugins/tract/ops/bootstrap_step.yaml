summary: Show the ODF and the peaks that tract.bootstrap finds at given points, for given draws.
description: It runs the tracker's own kernel for one step, to compare it with other programs or to see a draw's spread.
include: [shared/resampling.yaml, shared/peaks.yaml]
inputs:
  dwi: {dtype: float32, rank: 4, summary: "From tract.read, with one shell."}
  points: {dtype: real, memory: host, rank: 2, summary: "RAS+ mm, as (point, xyz). Beyond the image, its border's values hold."}
  draws: {dtype: int32, memory: host, rank: 2, summary: "For each point and weighted volume, the one whose residual it gets."}
outputs:
  odf: {dtype: float32, memory: host, summary: "(point, vertex), before `pmf_threshold`."}
  peaks: {dtype: int32, memory: host, summary: "For each point, the vertices of its peaks from the largest, and then -1."}
