# Travel times and rays through a synthetic model, which needs no data:
#
#   kiln run eikonal_demo
#
# The front speeds through the fast cells of a lattice and bends around the slow ones; `--set model=maze` winds it
# through walls. For a volume, try --set shape=[512,512,512] --set source=[256,256,256] --set receiver=null.
version: 1
vars:
  picture: travel_times.png
  output: null # also writes the times
  model: sine # or const, gradient, maze
  shape: [600, 900] # two or three sizes; each axis spans 0 to 1
  source: [300, 120] # in indices
  receiver: [[5, 300], [5, 890], [200, 890], [420, 890], [595, 890], [595, 450], [20, 10]] # where rays end
  order: 1 # or 2
  factored: false
  dtype: float32 # or float64
  macros: {} # pins a variant of the solver

steps:
  - {id: model, op: eikonal.model, kind: "${model}", shape: "${shape}", dtype: "${dtype}"}

  # The report tells how many rounds this took, and how often it visited a tile.
  - id: solve
    op: eikonal.travel_time
    source: ${source}
    order: ${order}
    factored: ${factored}
    macros: ${macros}
  - {op: io.write, path: "${output}", when: "${output}"}

  - {id: trace, op: eikonal.rays, inputs: {times: solve}, receiver: "${receiver}", when: "${receiver}"}
  - {op: eikonal.preview, inputs: {times: solve, rays: trace}, path: "${picture}", when: "${picture}"}
