summary: Deconvolves each voxel's signal.
source: kernels/maps/csd.cu
entry: deconvolve
args: [voxels, first_fit, design, gram, penalties, amplitudes, low_share, coefficients]
macros:
  LANES: {values: [1, 8, 16, 32], default: 1, summary: Threads that share a voxel.}
  TEAMS: {values: [1, 2, 4, 8], default: 1, summary: Voxels per block.}
let:
  column_size: "round_up(COEFFICIENTS + 1, max(LANES, 8))"
  workspace_bytes: 4 * (COEFFICIENTS * (column_size + 1) + column_size + 193)
constraints: ["TEAMS * workspace_bytes <= 49152"]
block: [TEAMS * LANES]
grid: ["ceil_div(voxel_count, TEAMS)"]
shared_bytes: TEAMS * workspace_bytes
# A voxel whose amplitude in some direction is within rounding of the threshold may settle on either side.
tolerance: 3.0e-3
shipped:
  cuda: [{LANES: 16, TEAMS: 2}, {LANES: 32, TEAMS: 1}]
  cpu: [{LANES: 1, TEAMS: 4}]
