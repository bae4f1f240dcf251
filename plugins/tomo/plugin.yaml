name: tomo
version: 0.1.0
summary: Parallel-beam tomography, from a raw scan to a volume.
library: libkiln_tomo.so
ops:
  read: ops/read.yaml
  sinogram: ops/sinogram.yaml
  filter: ops/filter.yaml
jobs:
  filter_pack: jobs/filter_pack.yaml
  filter_multiply: jobs/filter_multiply.yaml
  filter_unpack: jobs/filter_unpack.yaml
