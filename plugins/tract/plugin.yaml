name: tract
version: 0.1.0
summary: Diffusion MRI, from a scan to maps and streamlines.
library: libkiln_tract.so
ops:
  load: ops/load.yaml
  write: ops/write.yaml
  select: ops/select.yaml
  density: ops/density.yaml
  connectome: ops/connectome.yaml
  preview: ops/preview.yaml
jobs:
  prefix_sum: jobs/prefix_sum.yaml
  select_judge: jobs/select_judge.yaml
  select_list: jobs/select_list.yaml
  select_gather: jobs/select_gather.yaml
  density: jobs/density.yaml
  connectome: jobs/connectome.yaml
  preview: jobs/preview.yaml
