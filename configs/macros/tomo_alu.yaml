version: 1
summary: Back projection from shared memory; exact.
macros: {backproject.KERNEL: alu, SLICE_BLOCK: 2, PPT: 4, PROJ_BLOCK: 16, OVERSAMPLE: 0, MIN_BLOCKS: 4}
