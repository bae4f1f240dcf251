name: eikonal
version: 0.1.0
summary: Travel times and geodesic distances on 2-D and 3-D grids.
library: libkiln_eikonal.so
ops:
  model: ops/model.yaml
  travel_time: ops/travel_time.yaml
  distance: ops/distance.yaml
  segment: ops/segment.yaml
  arrivals: ops/arrivals.yaml
  rays: ops/rays.yaml
  write_arrivals: ops/write_arrivals.yaml
  write_rays: ops/write_rays.yaml
  preview: ops/preview.yaml
jobs:
  model: jobs/model.yaml
  open: jobs/open.yaml
  seed_points: jobs/seed_points.yaml
  seed_plane: jobs/seed_plane.yaml
  seed_image: jobs/seed_image.yaml
  seed_level_set: jobs/seed_level_set.yaml
  solve: jobs/solve.yaml
  finish: jobs/finish.yaml
  nearest: jobs/nearest.yaml
  arrivals: jobs/arrivals.yaml
  rays: jobs/rays.yaml
