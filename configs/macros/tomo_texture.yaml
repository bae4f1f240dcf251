version: 1
summary: Back projection through the texture units; standard.
macros: {backproject.KERNEL: texture, SLICE_BLOCK: 4, backproject.STORAGE: float16, BIN_DIM: 64,
         CACHE_BLOCK: 1024, MIN_BLOCKS: 4}
