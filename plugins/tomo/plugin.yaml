name: tomo
version: 0.1.0
summary: Parallel-beam tomography, from a raw scan to a volume.
library: libkiln_tomo.so
ops:
  read: ops/read.yaml
  sinogram: ops/sinogram.yaml
  flat_field: ops/flat_field.yaml
  minus_log: ops/minus_log.yaml
  center: ops/center.yaml
  filter: ops/filter.yaml
  backproject: ops/backproject.yaml
  fbp: ops/fbp.yaml
  phantom: ops/phantom.yaml
  phantom_sinogram: ops/phantom_sinogram.yaml
  phantom_volume: ops/phantom_volume.yaml
jobs:
  flat_means: jobs/flat_means.yaml
  normalize: jobs/normalize.yaml
  center_resample: jobs/center_resample.yaml
  center_stripes: jobs/center_stripes.yaml
  center_slopes: jobs/center_slopes.yaml
  center_joins: jobs/center_joins.yaml
  center_match: jobs/center_match.yaml
  center_wedge: jobs/center_wedge.yaml
  center_views: jobs/center_views.yaml
  filter_pack: jobs/filter_pack.yaml
  filter_multiply: jobs/filter_multiply.yaml
  filter_unpack: jobs/filter_unpack.yaml
  slice_peaks: jobs/slice_peaks.yaml
  stage: jobs/stage.yaml
  backproject: jobs/backproject.yaml
  phantom_frames: jobs/phantom_frames.yaml
  phantom_sinogram: jobs/phantom_sinogram.yaml
  phantom_volume: jobs/phantom_volume.yaml
