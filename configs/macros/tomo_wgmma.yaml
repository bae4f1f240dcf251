version: 1
summary: Back projection on the tensor cores of sm_90; standard.
macros: {KERNEL: wgmma, SLICE_BLOCK: 64, STORAGE: float16, CACHE_BLOCK: 2048}
