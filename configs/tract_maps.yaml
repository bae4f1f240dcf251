# From a diffusion scan to maps of anisotropy:
#
#   kiln run tract_maps --set dwi=dwi.nii.gz --set bvals=dwi.bval --set bvecs=dwi.bvec \
#     --set fa=fa.nii.gz --set gfa=gfa.nii.gz
#
# Each map is written only if you name a file for it. All lie on the scan's grid, and are zero outside the mask.
# Correct the scan for motion and eddy currents first; Kiln does not.
version: 1
vars:
  dwi: null # (x, y, z, volume), as .nii or .nii.gz
  bvals: null # FSL's two files, exactly as dcm2niix or eddy wrote them; those named like the scan if unset
  bvecs: null
  gradients: null # in their place, MRtrix's table of x, y, z and b
  shell: null # the b-value to use, if the scan has several; only the tensor's maps can do without
  b0_threshold: 50 # volumes up to this b-value count as not weighted
  exclude_volumes: null # for instance [7, 12], counted from 0

  mask: null # where to fit, on any grid; everywhere if unset
  brain_mask: null # a file for the brain that Kiln finds, which then serves if `mask` is unset

  fa: null # fractional anisotropy
  md: null # mean diffusivity, in mm^2/s
  color: null # FA in three volumes: left-right, front-back and up-down
  gfa: null # generalised fractional anisotropy
  odf: null # the harmonic coefficients behind it
  fod: null # the harmonic coefficients of the fibres, by constrained spherical deconvolution

  model: csa # or opdt, for `gfa` and `odf`
  sh_order: null # even; if unset, 6 for those two and 8 for `fod`, or less if the directions are too few
  min_signal: 1 # lower signals are raised to this; a scan that is scaled to about 1 needs 0.001
  response: null # for `fod`, a single bundle as [axial, radial, signal]; estimated if unset

steps:
  # Checks the gradient table against the scan, and undoes FSL's reversal of x.
  - id: read
    op: tract.read
    if_used: true
    path: ${dwi}
    bvals: ${bvals}
    bvecs: ${bvecs}
    gradients: ${gradients}
    shell: ${shell}
    b0_threshold: ${b0_threshold}
    exclude_volumes: ${exclude_volumes}

  # `[mask, brain]` below takes the first of those two steps that is there.
  - {id: mask, op: io.read, path: "${mask}", when: "${mask}", if_used: true}
  - {id: brain, op: tract.brain_mask, inputs: {dwi: read}, when: "${brain_mask}"}
  - {op: io.write, path: "${brain_mask}", when: "${brain_mask}"}

  # One tensor in each voxel. FA is high in a single bundle, and falls where bundles cross.
  - {id: tensor, op: tract.tensor, inputs: {dwi: read, mask: [mask, brain]}, if_used: true}
  - {op: io.write, inputs: {array: tensor.fa}, path: "${fa}", when: "${fa}"}
  - {op: io.write, inputs: {array: tensor.md}, path: "${md}", when: "${md}"}
  - {op: io.write, inputs: {array: tensor.color}, path: "${color}", when: "${color}"}

  # A distribution of directions in each voxel, which can hold several bundles.
  - id: qball
    op: tract.qball
    if_used: true
    inputs: {dwi: read, mask: [mask, brain]}
    model: ${model}
    sh_order: ${sh_order}
    min_signal: ${min_signal}
  - {op: io.write, inputs: {array: qball.gfa}, path: "${gfa}", when: "${gfa}"}
  - {op: io.write, inputs: {array: qball.coefficients}, path: "${odf}", when: "${odf}"}

  # A sharper one. The response that it used is in the report, as `values.response`.
  - id: csd
    op: tract.csd
    when: ${fod}
    inputs: {dwi: read, mask: [mask, brain]}
    sh_order: ${sh_order}
    response: ${response}
  - {op: io.write, path: "${fod}", when: "${fod}"}
