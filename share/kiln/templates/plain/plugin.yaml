name: my_plugin
version: 0.1.0
summary: A plugin to start from.
ops:
  # Pipelines call this operation my_plugin.scale.
  scale:
    summary: Multiply every element by a gain, and add an offset.
    inputs: {image: {dtype: float32}}
    outputs: {result: {like: image}}
    params:
      gain: {type: float32, default: 2, summary: The multiplier.}
      offset: {type: float32, default: 0, summary: What is added afterwards.}
    split: any # each element stands alone, so arrays larger than the device stream through in slabs
    kernel:
      source: kernels/scale.cu
      entry: scale
      args: [image, result, size(image), gain, offset] # as the kernel takes them; size() is a long long
      macros: # each combination is a variant, which can be tested and tuned
        BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
        PPT: {values: [1, 4], default: 4, summary: Elements per thread.}
      constraints: [BLOCK * PPT <= 1024]
      block: [BLOCK]
      grid: ["ceil_div(size(image), BLOCK * PPT)"]
  # An operation may have a file of its own.
  rings: ops/rings.yaml
