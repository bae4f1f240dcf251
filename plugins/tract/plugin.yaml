name: tract
version: 0.1.0
summary: Diffusion MRI, from a scan to maps and streamlines.
library: libkiln_tract.so
ops:
  read: ops/read.yaml
  phantom: ops/phantom.yaml
  mask: ops/mask.yaml
  tensor: ops/tensor.yaml
  qball: ops/qball.yaml
  csd: ops/csd.yaml
  load: ops/load.yaml
  write: ops/write.yaml
  select: ops/select.yaml
  density: ops/density.yaml
  connectome: ops/connectome.yaml
  preview: ops/preview.yaml
jobs:
  phantom: jobs/phantom.yaml
  mean_image: jobs/mean_image.yaml
  median_image: jobs/median_image.yaml
  tensor: jobs/tensor.yaml
  tensor_summary: jobs/tensor_summary.yaml
  qball: jobs/qball.yaml
  csd: jobs/csd.yaml
  prefix_sum: jobs/prefix_sum.yaml
  select_judge: jobs/select_judge.yaml
  select_list: jobs/select_list.yaml
  select_gather: jobs/select_gather.yaml
  density: jobs/density.yaml
  connectome: jobs/connectome.yaml
  preview: jobs/preview.yaml
