version: 1
summary: Back projection on the tensor cores of sm_90; exact.
macros: {KERNEL: wgmma, SLICE_BLOCK: 32, STORAGE: split, CACHE_BLOCK: 2048}
