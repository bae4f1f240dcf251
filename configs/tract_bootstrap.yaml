# From a diffusion scan to a tractogram, by residual bootstrap:
#
#   kiln run tract_bootstrap --set dwi=dwi.nii.gz --set bvals=dwi.bval --set bvecs=dwi.bvec --set output=brain.trk
#
# With no more than that, streamlines start where FA exceeds 0.3 in the brain, and end where it falls to 0.15. For a
# million of at least 20 mm, add --set seed_count=100000000 --set min_length=20 --set stop_after=1000000.
version: 1
vars:
  dwi: null # .nii or .nii.gz
  bvals: null
  bvecs: null # in FSL's convention
  gradients: null # MRtrix's table, in place of those two
  shell: null # the b-value to use, if the scan has several
  b0_threshold: 50 # volumes up to this b-value count as not weighted
  exclude_volumes: null # for instance [7, 12], counted from 0
  output: null # .trk, .tck or .trx
  density: null # also write a NIfTI map of streamlines per voxel
  picture: null # also write a PNG picture

  model: csa # or opdt
  sh_order: null # 6, or less if the directions are too few
  min_signal: 1 # lower signals are raised to this; a scan that is scaled to about 1 needs 0.001
  sphere: 362 # directions on a hemisphere, or a file of them

  # Where streamlines start. Images may be on any grid.
  mask: null # the brain, for the FA map; found in the scan if unset
  seeds: null # a mask; the FA map if unset
  seed_threshold: 0.3 # its voxels above this hold seed points
  seeds_per_axis: null # a lattice in each voxel; 1, the voxel's centre, unless one of the next three is set
  seeds_per_voxel: null # random points in each voxel
  seed_count: null # random points in all
  seed_table: null # a text file of x, y and z in RAS+ mm, in place of the mask
  max_peaks: 1 # a streamline for each of so many peaks at a seed point; up to 16

  # How they go on.
  step_mm: null # half a voxel
  max_steps: 500 # each way from the seed point
  max_angle: 60
  retry: no_peak # DIPY's rule; cuslines's, no_peak_or_turn, gives longer streamlines
  pmf_threshold: 0
  stop_map: null # the FA map if unset; for a mask, also set stop_threshold=0.5
  stop_threshold: 0.15
  random_seed: 1 # one seed gives one tractogram

  # Which are kept; all, if none of these is set.
  min_length: null # in mm
  max_length: null
  include: null # a region that must be entered
  exclude: null # and one that must not
  stop_after: null # so many accepted; best with seed_count, since the other ways go through the voxels in order

  accuracy: standard # exact does without tensor cores and half precision
  macros: {}

steps:
  - {id: scan, op: tract.read, path: "${dwi}", bvals: "${bvals}", bvecs: "${bvecs}", gradients: "${gradients}",
     shell: "${shell}", b0_threshold: "${b0_threshold}", exclude_volumes: "${exclude_volumes}"}
  - {id: given_mask, op: io.read, path: "${mask}", when: "${mask}"}
  - {id: given_seeds, op: io.read, path: "${seeds}", when: "${seeds}"}
  - {id: given_stop_map, op: io.read, path: "${stop_map}", when: "${stop_map}"}
  - {id: include, op: io.read, path: "${include}", when: "${include}"}
  - {id: exclude, op: io.read, path: "${exclude}", when: "${exclude}"}

  - {id: brain, op: tract.brain_mask, inputs: {dwi: scan}, if_used: true}
  - {id: tensor, op: tract.tensor, inputs: {dwi: scan, mask: [given_mask, brain]}, if_used: true}

  - id: track
    op: tract.bootstrap
    inputs: {dwi: scan, seeds: [given_seeds, tensor.fa], stop_map: [given_stop_map, tensor.fa]}
    model: ${model}
    sh_order: ${sh_order}
    min_signal: ${min_signal}
    sphere: ${sphere}
    seed_threshold: ${seed_threshold}
    seeds_per_axis: ${seeds_per_axis}
    seeds_per_voxel: ${seeds_per_voxel}
    seed_count: ${seed_count}
    seed_table: ${seed_table}
    max_peaks: ${max_peaks}
    step_mm: ${step_mm}
    max_steps: ${max_steps}
    max_angle: ${max_angle}
    retry: ${retry}
    pmf_threshold: ${pmf_threshold}
    stop_threshold: ${stop_threshold}
    random_seed: ${random_seed}
    accuracy: ${accuracy}
    macros: ${macros}

  - id: select
    op: tract.select
    when: ["${min_length}", "${max_length}", "${include}", "${exclude}", "${stop_after}"]
    inputs: {include: include, exclude: exclude}
    min_length: ${min_length}
    max_length: ${max_length}
    stop_after: ${stop_after}

  - {id: write, op: tract.write_tractogram, path: "${output}"}
  - {id: preview, op: tract.preview, inputs: {streamlines: [select, track]}, path: "${picture}", when: "${picture}"}
  - {id: density, op: tract.density, inputs: {streamlines: [select, track]}, when: "${density}"}
  - {id: write_density, op: io.write, path: "${density}", when: "${density}"}
