# Paths through the pores of a simulated sample, which needs no data:
#
#   kiln run pores_demo.yaml --report pores.html
#
# It makes a porous cylinder, scans it with noise, and then does what pores.yaml does with a real scan. The picture is an
# upright section: the solid is grey, and colours show the distance from the top. In the report, compare the porosity
# found, `pores.fraction`, with the true one, `truth.mean`. On a GPU, try --set side=512 --set projections=768 --set grain=6.
version: 1
vars:
  output: pores.npy
  picture: pores.png
  side: 128 # of the volume, in voxels
  grain: 2.5 # the size of the pores, in voxels
  level: 0.5 # in standard deviations; higher leaves fewer pores, and from about 1.1 they no longer lead through
  projections: 192
  noise: 3 # of the projections; the solid absorbs 1 a voxel
  random_seed: 1

steps:
  # The sample. Its pores are where smoothed noise, scaled back to a deviation of 1, exceeds a level.
  - {op: genetics.normal, shape: ["${side}", "${side}", "${side}"], random_seed: "${random_seed}"}
  - {id: field, op: image.gaussian, sigma: "${grain}"}
  - id: true_pores
    op: image.expression
    expression: a * (2 * sqrt(pi) * grain) ** 1.5 > level
    constants: {grain: "${grain}", level: "${level}"}
    dtype: float32
  - {id: true_sample, op: tomo.mask, mask: 0.9, mask_value: nan}
  - {id: truth, op: image.range}

  # The scan, of a cylinder in air.
  - {id: solid, op: image.expression, inputs: {a: true_pores}, expression: 1 - a}
  - {id: cylinder, op: tomo.mask, mask: 0.95}
  - {id: scan, op: tomo.project, angle_range: [0, 180], projections: "${projections}", endpoint: false}
  - id: noise
    op: genetics.normal
    inputs: {means: scan}
    sigma: ${noise}
    random_seed: ${random_seed}
    random_stream: 1

  # From here on, pores.yaml explains the steps.
  - {id: center, op: tomo.center}
  - {id: fbp, op: tomo.fbp, inputs: {sinogram: noise, center: center}}
  - {id: gaussian, op: image.gaussian, sigma: 1}
  - {id: sample, op: tomo.mask, mask: 0.9, mask_value: nan}
  - {id: pores, op: image.otsu, keep: below}
  - {id: speed, op: image.convert, dtype: float32}
  - {id: distance, op: eikonal.travel_time, source_plane: [0, 0], order: 2}
  - {id: reached, op: image.range}
  - {id: last_slice, op: image.crop, inputs: {image: distance}, start: [-1, 0, 0]}
  - {id: crossing, op: image.range}

  - {op: io.write, inputs: {array: distance}, path: "${output}"}
  - {op: eikonal.preview, inputs: {times: distance}, axis: 1, path: "${picture}"}
