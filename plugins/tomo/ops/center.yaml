summary: Find the column that the rotation axis projects to, or pass on a given one.
description: >
  The search is Vo's: a half turn and its mirror image make a smooth full turn only about the right centre. The scan
  must cover 180 degrees, in any order. Column j has its middle at j. The step reports `center`. With `flats`, it
  corrects the rows that it searches, and leaves the counting of repairs to the step that reconstructs them.
include: [shared/references.yaml]
inputs:
  sinogram:
    dtype: real
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column), with its angles.
outputs:
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "One centre, or one for each row."}
params:
  center:
    type: [float64, list(float64)]
    choices: [auto, per_row]
    default: auto
    unit: pixels
    summary: "`auto` searches one row and `per_row` each row; a number, or a list with one for each row, is taken as given."
  half_acquisition:
    type: bool
    default: false
    summary: The scan is a full turn about an axis near either edge. The step then also reports `overlap` and `side`.
  row:
    type: int64
    optional: true
    min: 0
    summary: The row that `auto` searches; the middle one if unset.
  search_range:
    type: list(float64)
    optional: true
    unit: pixels
    summary: The lowest and the highest centre to try; if unset, from 15% to 85% of the width, or all of it for half-acquisition.
  search_step:
    type: float64
    default: 0.25
    min: 0.01
    max: 2
    unit: pixels
    summary: The distance between the centres of the fine search. For half-acquisition it only rounds the centres of `per_row`.
jobs: [center_resample, center_stripes, center_slopes, center_joins, center_match, center_wedge, center_views,
       center_overlap, flat_means, normalize]
