summary: Remove the stripes of a sinogram, which become rings in a slice.
description: >
  The methods of Vo et al. (2018), on each row's sinogram. Put the step after the logarithm. It reports the flagged
  `dead_columns` and `large_columns`, summed over the rows, and the `noise_free_rows` in which it looked for neither.
  Samples that are not finite are interpolated from their neighbours first, and counted in `non_finite_samples`.
inputs:
  sinogram: {dtype: float32, rank: [2, 3], summary: "Attenuation, as (angle, row, column) or (angle, column)."}
outputs:
  sinogram: {dtype: float32, rank: [2, 3], summary: The same without its stripes.}
params:
  method:
    type: string
    default: combined
    choices: [sorting, large, dead, combined]
    summary: "`sorting` is for narrow stripes, `large` for wide ones and `dead` for stuck or flickering pixels; `combined` runs dead, large and sorting."
  snr:
    type: float32
    default: 3
    min: 0.1
    max: 1.0e+6
    summary: How far a column must stand out of the noise for `dead` and `large` to flag it. Lower flags more.
  size: {type: int32, default: 21, min: 1, max: 1001, summary: "Columns in the median of `sorting`. More removes more."}
  large_size:
    type: int32
    default: 51
    min: 1
    max: 1001
    summary: Columns in the medians of `dead` and `large`; over twice the width of the widest stripe.
jobs: [stripes_survey, stripes_roughness, stripes_find_dead, stripes_gather, stripes_sort, stripes_large_median,
       stripes_means, stripes_find_large, stripes_level, stripes_median, stripes_scatter]
