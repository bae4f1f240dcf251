version: 1
summary: Back projection on the tensor cores of sm_90; standard.
macros: {backproject.KERNEL: wgmma, SLICE_BLOCK: 128, STORAGE: float16, TILE_X: 16, TILE_Y: 16, PATCHES: 1, STAGES: 3,
         CACHE_BLOCK: 2048, BURST: 1, PENDING: 2}
