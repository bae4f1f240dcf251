summary: Compute an expression of up to eight images, element by element, in one kernel.
description: >
  The notation and the meaning are NumPy's, but integers never wrap: the difference of two uint16 images can be negative.
  There are + - * / // % **, comparisons, and, or, not, & | ^ ~ << >>, pi, inf, nan, where, clip, min, max, abs, sqrt, exp,
  log and more. An input may lack leading axes, or all axes, and is then repeated.
inputs:
  a:
    dtype: [bool, real]
    summary: The first image.
  b: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  c: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  d: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  e: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  f: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  g: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
  h: {dtype: [bool, real], optional: true, summary: Another image or a single value.}
outputs:
  result: {summary: The value for each element.}
params:
  expression: {type: string, summary: "Such as (a - b) / max(c - b, 1e-6)."}
  constants: {type: any, optional: true, summary: "Names for numbers, such as {gain: 2.5}."}
  dtype:
    type: dtype
    choices: [bool, real]
    optional: true
    summary: The result's type, to which it is rounded and clipped. By default one that holds every possible value.
element_wise: true
header: kernels/points/arithmetic.cuh
