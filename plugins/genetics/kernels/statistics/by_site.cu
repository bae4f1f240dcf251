/// A thread transposes 32 rows of one word. `sites` is (plane, column, group of 32 rows); rows past the last
/// are zero.
extern "C" __global__ void __launch_bounds__(BLOCK)
    by_site(const uint32_t* haplotypes, uint32_t* sites, long long planes, long long rows, long long words,
            long long groups) {
  const long long index = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (index >= planes * words * groups) return;
  const long long group = index % groups;
  const long long word = index / groups % words;
  const long long plane = index / groups / words;

  uint32_t tile[32];
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const long long row = 32 * group + i;
    tile[i] = row < rows ? haplotypes[(plane * rows + row) * words + word] : 0;
  }
  // Swaps the off-diagonal quarters of ever smaller squares.
#pragma unroll
  for (int side = 16; side > 0; side /= 2) {
    const uint32_t low_halves = UINT_MAX / ((1u << side) + 1);
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      if (i & side) continue;
      const uint32_t difference = (tile[i] >> side ^ tile[i | side]) & low_halves;
      tile[i] ^= difference << side;
      tile[i | side] ^= difference;
    }
  }
#pragma unroll
  for (int i = 0; i < 32; ++i) sites[((plane * words + word) * 32 + i) * groups + group] = tile[i];
}
