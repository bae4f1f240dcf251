summary: Renews the columns, applies selection on the trait and takes the statistics, a phase in each launch.
source: kernels/simulate/upkeep.cu
entry: upkeep
args: [genome, selection, timeline, ports, arena, phase, generation, stage, renewals]
macros:
  UPKEEP_BLOCK: {values: [1, 128, 256, 512], default: 512, summary: Threads per block.}
block: [UPKEEP_BLOCK]
grid: ["min(ceil_div(items, UPKEEP_BLOCK), UPKEEP_BLOCK == 1 ? 256 : 1 << 20)", slots]
verify: bitwise
shipped:
  cpu: [{UPKEEP_BLOCK: 1}]
