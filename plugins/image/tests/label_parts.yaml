# Its result depends on the slabs, so only an image that cannot be cut can be compared. image.label covers the rest.
version: 1
made_up: false
cases:
  - {op: label_parts, inputs: {image: {dtype: uint8, shape: [1, 45, 71], range: [0, 1]}}}
