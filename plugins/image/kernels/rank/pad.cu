// Copies samples as keys, with the border around them, for the kernels that take any footprint.
#include "strip.cuh"

using namespace image::ranks;

extern "C" __global__ void __launch_bounds__(BLOCK)
    pad_keys(const Key* __restrict__ samples, Key* __restrict__ padded, Extent items, Extent planes,
             Extent rows, Extent columns, Rule rule) {
  const long long sizes[] = {items.out_count, planes.out_count, rows.out_count, columns.out_count};
  const Strip strip(sizes);
  if (strip.count == 0) return;
  const Keys keys(rule);
  const Index row = joined(
      joined(offset_along(items, strip.at[0], rule.border), offset_along(planes, strip.at[1], rule.border)),
      offset_along(rows, strip.at[2], rule.border));
  Key* to = padded + strip.packed_offset(sizes);
  for (int x = 0; x < strip.count; ++x) {
    const Index offset = joined(row, offset_along(columns, strip.at[3] + x * gap, rule.border));
    to[x * gap] = keys.key_of(offset < 0 ? bits_of_cval(rule) : samples[offset]);
  }
}
