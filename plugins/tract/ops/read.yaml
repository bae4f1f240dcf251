summary: Read a diffusion scan and its gradient table.
description: >
  With none of `bvals`, `bvecs` and `gradients`, the .bval and .bvec files that are named like the scan are read.
  Samples that are not finite become 0; the step reports them as `non_finite_samples`, and warns.
outputs:
  dwi: {dtype: float32, summary: "(x, y, z, volume), with the affine and the gradient table."}
params:
  path: {type: input_path, summary: "The scan, as .nii or .nii.gz."}
  bvals: {type: input_path, optional: true, summary: "FSL's b-values, in s/mm^2."}
  bvecs:
    type: input_path
    optional: true
    summary: FSL's directions, as three rows or three columns, in FSL's convention.
  gradients:
    type: input_path
    optional: true
    summary: In place of those two, MRtrix's table of x, y, z and b, along the world's axes.
  shell:
    type: [float64, list(float64)]
    optional: true
    unit: s/mm^2
    summary: Keep the b0 volumes and those of this shell, or these; by default all.
  b0_threshold: {type: float64, default: 50, min: 0, unit: s/mm^2, summary: Volumes up to this b-value are b0.}
  exclude_volumes: {type: list(int32), optional: true, summary: "Volumes to leave out, counted from 0."}
