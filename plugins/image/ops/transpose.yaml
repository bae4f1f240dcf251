summary: Reorder an image's axes, or reverse some of them.
description: >
  Axes go by index or by name. With neither parameter, their order is reversed, as numpy.transpose does.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4, 5, 6, 7, 8]
    summary: Any image.
outputs:
  result: {summary: The same elements in their new order.}
params:
  axes: {type: [list(int32), list(any)], optional: true, summary: "The image's axes in their new order, such as [2, 0, 1]."}
  flip: {type: [int32, string, list(any)], optional: true, summary: The image's axes that are to run backwards.}
jobs: [transpose, gather]
