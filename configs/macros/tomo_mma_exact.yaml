version: 1
summary: Back projection on tensor cores, with the shared memory of sm_80 or sm_90; exact.
macros: {backproject.KERNEL: mma, SLICE_BLOCK: 32, STORAGE: split, TILE_X: 24, TILE_Y: 16, PATCHES: 2, STAGES: 3,
         CACHE_BLOCK: 1024}
