version: 1
summary: Back projection from the nearest of 4 samples per bin; fast.
macros: {KERNEL: alu, SLICE_BLOCK: 4, PPT: 2, PROJ_BLOCK: 8, OVERSAMPLE: 4, MIN_BLOCKS: 4}
