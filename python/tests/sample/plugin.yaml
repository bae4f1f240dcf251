name: sample
version: 1.0.0
summary: Operations for the tests of the Python package.
ops:
  scale:
    summary: Multiply every element.
    inputs: {image: {summary: Any array.}}
    outputs: {result: {like: image}}
    params:
      factor: {type: float32, default: 2, min: -100, summary: What to multiply by.}
    element: image * factor

  reverse:
    summary: Reverse the groups of four elements, with loads that need alignment.
    inputs: {image: {dtype: float32}}
    outputs: {result: {like: image}}
    kernel:
      source: reverse.cu
      entry: reverse
      args: [image, result, size(image) / 4]
      macros:
        BLOCK: {values: [64, 128]}
      block: [BLOCK]
      grid: ["ceil_div(size(image) / 4, BLOCK)"]

  pair:
    summary: Two outputs, and parameters whose names Python or the package uses. It takes as long as it is told to.
    inputs: {image: {dtype: float32}}
    outputs: {shifted: {like: image}, positive: {like: image, dtype: bool}}
    params:
      lambda: {type: float32}
      device: {type: float32, default: 0}
      rounds: {type: int64, default: 0}
    split: any
    kernel:
      source: pair.cu
      entry: pair
      args: [image, shifted, positive, size(image), lambda, device, rounds]
      block: [64]
      grid: ["ceil_div(size(image), 64)"]

  triple:
    summary: The image, plus what `scale` makes of it.
    inputs: {image: {dtype: float32}, scaled: {dtype: float32, from: scale}}
    outputs: {result: {like: image}}
    element: image + scaled

  addresses:
    summary: Copy the image, and tell where the kernel found it and its copy.
    inputs: {image: {dtype: float32}}
    outputs: {copy: {like: image}, addresses: {dtype: int64, shape: [2]}}
    kernel: {source: addresses.cu, entry: addresses, args: [image, copy, addresses, size(image)], block: [1], grid: [1]}

  stray:
    summary: Writes far outside its output.
    inputs: {image: {dtype: float32}}
    outputs: {result: {like: image}}
    kernel: {source: stray.cu, entry: stray, args: [image, result], block: [1], grid: [1]}

  broken:
    summary: Does not compile.
    inputs: {image: {}}
    outputs: {result: {like: image}}
    element: no_such_function(image)
