version: 1
summary: Back projection on the tensor cores of sm_80 and later; standard.
macros: {KERNEL: mma, SLICE_BLOCK: 64, STORAGE: float16, PATCHES: 4, STAGES: 3, CACHE_BLOCK: 1024}
