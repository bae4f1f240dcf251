version: 1
summary: Back projection on the tensor cores of sm_80 and later; exact.
macros: {KERNEL: mma, SLICE_BLOCK: 32, STORAGE: split, PATCHES: 4, STAGES: 3, CACHE_BLOCK: 1024}
