name: my_plugin
version: 0.1.0
summary: A plugin with host code to start from.
library: libkiln_my_plugin.so
ops:
  # Pipelines call this operation my_plugin.scale. It has no `kernel`, so src/plugin.cpp plans and runs it.
  scale:
    summary: Multiply every element by a gain, and add an offset.
    inputs: {image: {dtype: float32}}
    outputs: {result: {summary: Of the image's shape and type.}}
    params:
      gain: {type: float32, default: 2, summary: The multiplier.}
      offset: {type: float32, default: 0, summary: What is added afterwards.}
    jobs: [scale]
  # An operation may have a file of its own. This one needs no host code.
  rings: ops/rings.yaml
jobs:
  scale:
    source: kernels/scale.cu
    entry: scale
    args: [image, result, count, gain, offset] # by the names that the task gives them
    macros: # each combination is a variant, which can be tested and tuned
      BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
      PPT: {values: [1, 4], default: 4, summary: Elements per thread.}
    constraints: [BLOCK * PPT <= 1024]
    block: [BLOCK]
    grid: ["ceil_div(count, BLOCK * PPT)"]
