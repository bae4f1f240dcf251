# A whole plugin: this manifest and one kernel file. There is nothing to build.
name: tone
version: 1.0.0
summary: Point operations.
ops:
  gamma:
    summary: Raise every element to a power.
    inputs: {image: {dtype: float32}}
    outputs: {result: {like: image}}
    params:
      power: {type: float32, default: 0.5, min: 0, summary: The exponent.}
    split: any # each element stands alone, so arrays larger than the device stream through in slabs
    kernel:
      source: gamma.cu
      entry: apply_gamma
      args: [image, result, size(image), power]
      macros:
        BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
      block: [BLOCK]
      grid: ["ceil_div(size(image), BLOCK)"]
