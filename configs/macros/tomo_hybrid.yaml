version: 1
summary: Back projection through texture units and ALUs together; standard.
macros: {backproject.KERNEL: hybrid, SLICE_BLOCK: 4, backproject.STORAGE: float16, TEXTURE_SHARE: 4, BIN_DIM: 64,
         PPT: 2, PROJ_BLOCK: 16, OVERSAMPLE: 0, MIN_BLOCKS: 4}
