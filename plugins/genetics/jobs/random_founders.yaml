summary: Deals each site's copies to random haplotypes.
source: kernels/simulate/random_founders.cu
entry: random_founders
args: [copies, haplotypes, rows, words, seed]
macros:
  BLOCK: {values: [32], summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(words, BLOCK)"]
verify: bitwise
