version: 1
summary: Back projection on the tensor cores of sm_90; exact.
macros: {backproject.KERNEL: wgmma, SLICE_BLOCK: 64, STORAGE: split, TILE_X: 16, TILE_Y: 16, PATCHES: 1, STAGES: 3,
         CACHE_BLOCK: 2048, BURST: 1, PENDING: 0}
