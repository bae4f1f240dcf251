version: 1
summary: Back projection from the nearest of 4 samples per bin; fast.
macros: {backproject.KERNEL: alu, SLICE_BLOCK: 2, PPT: 4, PROJ_BLOCK: 8, OVERSAMPLE: 4, MIN_BLOCKS: 4}
