version: 1
summary: Back projection on tensor cores, with the shared memory of sm_80 or sm_90; standard.
macros: {backproject.KERNEL: mma, SLICE_BLOCK: 64, STORAGE: float16, TILE_X: 24, TILE_Y: 16, PATCHES: 2, STAGES: 3,
         CACHE_BLOCK: 1024}
