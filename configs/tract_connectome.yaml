# From a diffusion scan and a parcellation to a connectome:
#
#   kiln run tract_connectome --set dwi=dwi.nii.gz --set bvals=dwi.bval --set bvecs=dwi.bvec \
#     --set labels=aparc.nii.gz --set output=connectome.csv
#
# Fibre distributions come from constrained spherical deconvolution, and each step is drawn from them. The streamlines
# stay on the device, and are stored only if `tractogram` is set. For a tractogram alone, set that and not `output`.
version: 1
vars:
  dwi: null # .nii or .nii.gz
  bvals: null
  bvecs: null # in FSL's convention
  gradients: null # MRtrix's table, in place of those two
  shell: null # the b-value to use, if the scan has several
  b0_threshold: 50 # volumes up to this b-value count as not weighted
  exclude_volumes: null # for instance [7, 12], counted from 0
  mask: null # the brain; found in the scan if unset
  labels: null # whole numbers on any grid, registered to the scan
  output: null # the counts, as .csv or .tsv
  lengths: null # also write the mean lengths
  tractogram: null # also write the streamlines, as .trk, .tck or .trx

  stop_after: 1000000 # tracking stops when so many are accepted
  seed_count: 1000000000 # or when so many random seed points are used up
  seed_threshold: 0.3 # of FA
  stop_threshold: 0.1 # of FA
  method: probabilistic # or deterministic
  sh_order: null # 8, or less if the directions are too few
  step_mm: null # half a voxel
  max_steps: 500 # each way from the seed point
  max_angle: 30
  min_length: 10 # in mm
  max_length: 250
  radius: 2 # an end outside the labels takes the nearest within so many mm
  ignore_labels: [] # such as white matter's
  random_seed: 1
  accuracy: standard # exact does without tensor cores and half precision
  macros: {}

steps:
  - {id: scan, op: tract.read, path: "${dwi}", bvals: "${bvals}", bvecs: "${bvecs}", gradients: "${gradients}",
     shell: "${shell}", b0_threshold: "${b0_threshold}", exclude_volumes: "${exclude_volumes}"}
  - {id: labels, op: io.read, path: "${labels}", when: ["${output}", "${labels}"]}
  - {id: given_mask, op: io.read, path: "${mask}", when: "${mask}"}
  - {id: brain, op: tract.brain_mask, inputs: {dwi: scan}, unless: "${mask}"}
  - {id: tensor, op: tract.tensor, inputs: {dwi: scan, mask: [given_mask, brain]}}
  - {id: fibres, op: tract.csd, inputs: {dwi: scan, mask: [given_mask, brain]}, sh_order: "${sh_order}"}

  - id: track
    op: tract.track
    inputs: {seeds: tensor.fa, stop_map: tensor.fa}
    method: ${method}
    seed_count: ${seed_count}
    seed_threshold: ${seed_threshold}
    max_peaks: 1
    step_mm: ${step_mm}
    max_steps: ${max_steps}
    max_angle: ${max_angle}
    stop_threshold: ${stop_threshold}
    random_seed: ${random_seed}
    accuracy: ${accuracy}
    macros: ${macros}
  - {id: select, op: tract.select, min_length: "${min_length}", max_length: "${max_length}", stop_after: "${stop_after}"}

  - id: connectome
    op: tract.connectome
    when: ["${output}", "${labels}"]
    inputs: {labels: labels}
    path: ${output}
    lengths_path: ${lengths}
    radius: ${radius}
    ignore_labels: ${ignore_labels}
  - {id: write, op: tract.write_tractogram, inputs: {streamlines: select}, path: "${tractogram}", when: "${tractogram}"}
