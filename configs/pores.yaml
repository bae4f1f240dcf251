# From a raw scan of a porous sample to the length of the shortest path through its pores:
#
#   kiln run pores.yaml --set input=scan.h5 --set output=distance.h5 --set radius=0.8 --report pores.html
#
# Three plugins take turns: tomo reconstructs, image finds the pores, and eikonal walks them. The volume stays on the
# device in between. The result is float32 (slice, row, column): each pore's distance from the first slice, and +inf in
# the solid and in pores that no path reaches. pores_demo.yaml does the same without data.
#
# The report's values describe the sample:
#
#   pores.fraction                   the porosity
#   reached.finite / pores.marked    the share of the pores that paths reach
#   crossing.mean                    the mean path to the last slice; over the sample's height, it is the tortuosity
version: 1
vars:
  input: null # a DataExchange or NXtomo file; tomo_fbp.yaml has more ways to read one
  output: null # the distances; the ending chooses the format
  pores: null # also writes the pores, as a mask
  picture: null # also draws an upright section of the distances, as a PNG

  rows: null # [first, end) of the detector rows; all if unset
  center: auto # or the column of the rotation axis
  filter: ramp
  accuracy: standard

  # Air is as dark as a pore. If it counted, it would raise the porosity and offer a short cut. So only a cylinder about
  # the axis is measured, which must lie inside the sample. This is its radius, as a fraction of half a slice's side.
  radius: 1.0
  sigma: 1.0 # of the smoothing, in voxels; raise it until no speckles are left in the mask
  median: null # in place of that, the side of a median filter, which keeps edges sharper
  order: 2 # of the distances; 1 is faster, but makes paths through narrow pores a few percent too long
  spacing: null # a voxel's side; if unset, the scan's pixel size, else 1

steps:
  - {id: read, op: tomo.read, path: "${input}", rows: "${rows}"}

  - id: center
    op: tomo.center
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks}
    center: ${center}

  - id: fbp
    op: tomo.fbp
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks, center: center.center}
    filter: ${filter}
    accuracy: ${accuracy}

  # One of these two is dropped, and passes its input on.
  - {id: gaussian, op: image.gaussian, sigma: "${sigma}", unless: "${median}"}
  - {id: median, op: image.median, size: "${median}", when: "${median}"}

  # The steps that measure leave NaN out. It comes after the smoothing, which would spread it.
  - {id: sample, op: tomo.mask, mask: "${radius}", mask_value: nan}

  # Otsu's threshold lies between the two peaks of the histogram, and pores absorb less than the solid.
  - {id: pores, op: image.otsu, keep: below}

  # At speed 1 in the pores and 0 elsewhere, a front's travel time is a distance.
  - {id: speed, op: image.convert, dtype: float32}
  - id: distance
    op: eikonal.travel_time
    source_plane: [0, 0] # [axis, index]
    spacing: ${spacing}
    order: ${order}

  - {id: reached, op: image.range}

  # With no path to the last slice, `crossing` is NaN and warns.
  - {id: last_slice, op: image.crop, inputs: {image: distance}, start: [-1, 0, 0]}
  - {id: crossing, op: image.range}

  - {op: io.write, inputs: {array: distance}, path: "${output}"}
  - {op: io.write, inputs: {array: pores}, path: "${pores}", when: "${pores}"}
  - {op: eikonal.preview, inputs: {times: distance}, axis: 1, path: "${picture}", when: "${picture}"}
