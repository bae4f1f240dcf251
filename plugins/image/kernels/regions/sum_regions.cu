// A thread walks a line of elements, and sums in registers for as long as it meets one label. Its sums then
// go to a small cache in shared memory, so that a large region costs a block only one update of its row.
#include "index.cuh"

using namespace image::measure;
using namespace image::regions;

constexpr int threads = BLOCK;
constexpr int steps = STEPS;
constexpr int batch = 4;
constexpr int cache_bits = 6;
/// Then a warp reads whole lines of memory. A lone thread does so by walking along the rows.
constexpr bool walks_down = threads > 1;

__device__ __forceinline__ Number ordered(double value) {
  const long long bits = __double_as_longlong(value + 0.0);
  return bits ^ (bits >> 63 | 1ULL << 63);
}

/// Applies an operation to each pair of members.
template <class Operation>
__device__ __forceinline__ void combine(Region& into, const Region& from, const Operation& operation) {
  operation.add(into.size, from.size);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    operation.add(into.index_sums[axis], from.index_sums[axis]);
    operation.raise(into.inverted_begin[axis], from.inverted_begin[axis]);
    operation.raise(into.end[axis], from.end[axis]);
  }
  if constexpr (!has_image) return;
  operation.raise(into.inverted_least, from.inverted_least);
  operation.raise(into.greatest, from.greatest);
#pragma unroll
  for (int i = 0; i < sum_digits_of<Element>; ++i) operation.add(into.moments.sum[i], from.moments.sum[i]);
#pragma unroll
  for (int i = 0; i < square_digits_of<Element>; ++i)
    operation.add(into.moments.squares[i], from.moments.squares[i]);
}

struct Atomically {
  template <class Type>
  __device__ void add(Type& into, Type term) const {
    if (term != 0) atomicAdd(reinterpret_cast<Number*>(&into), static_cast<Number>(term));
  }
  template <class Type>
  __device__ void raise(Type& into, Type value) const {
    atomicMax(&into, value);
  }
};

struct FromLane {
  int distance;
  bool takes;

  template <class Type>
  __device__ void add(Type& into, Type own) const {
    const Type other = __shfl_xor_sync(~0U, own, distance);
    if (takes) into += other;
  }
  template <class Type>
  __device__ void raise(Type& into, Type own) const {
    const Type other = __shfl_xor_sync(~0U, own, distance);
    if (takes) into = max(into, other);
  }
};

__device__ __forceinline__ void merge_lanes(Region& region) {
  for (int distance = 1; distance < min(threads, 32); distance *= 2) {
    const bool is_same = __shfl_xor_sync(~0U, region.label, distance) == region.label;
    combine(region, region, FromLane{distance, is_same});
    if (is_same && (threadIdx.x & distance) != 0) region.label = 0;
  }
}

__device__ __forceinline__ void add_to_row(const Region& region, const Index& index, Region* rows) {
  const Entry entry = look_up(index, region.label);
  Region& row = rows[entry.row];
  row.label = entry.label;
  row.moments.level = entry.level;
  combine(row, region, Atomically{});
}

__device__ __forceinline__ void hand_in(const Region& region, Region* cache, const Index& index,
                                        Region* rows) {
  if (region.label == 0) return;
  Region& cached = cache[hash(region.label, cache_bits)];
  const Number owner = atomicCAS(&cached.label, Number{0}, region.label);
  if (owner == 0 || owner == region.label) return combine(cached, region, Atomically{});
  add_to_row(region, index, rows);
}

struct Walk {
  unsigned at;
  unsigned place[3];
  int length;

  __device__ Walk(Extent extent, unsigned thread) {
    const long long rows = extent.planes * extent.rows;
    const long long row =
        walks_down ? 1LL * (thread / extent.columns) * steps : thread * steps / extent.columns;
    place[2] = (walks_down ? thread : thread * steps) % extent.columns;
    place[1] = static_cast<unsigned>(row) % extent.rows;
    place[0] = static_cast<unsigned>(row) / extent.rows;
    at = row * extent.columns + place[2];
    length = min(walks_down ? rows - row : rows * extent.columns - at, static_cast<long long>(steps));
  }

  __device__ void advance(Extent extent) {
    if constexpr (!walks_down) {
      if (++place[2] < static_cast<unsigned>(extent.columns)) return;
      place[2] = 0;
    }
    if (++place[1] < static_cast<unsigned>(extent.rows)) return;
    place[1] = 0;
    ++place[0];
  }
};

template <class Value>
__device__ __forceinline__ void add_element(Region& region, const unsigned* place, Value value,
                                            double scale) {
  ++region.size;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    region.index_sums[axis] += place[axis];
    region.inverted_begin[axis] = max(region.inverted_begin[axis], ~place[axis]);
    region.end[axis] = max(region.end[axis], place[axis] + 1);
  }
  if constexpr (!has_image) return;
  const double real = value;
  region.inverted_least = max(region.inverted_least, real == real ? ~ordered(real) : ~Number{0});
  region.greatest = max(region.greatest, real == real ? ordered(real) : ~Number{0});
  if (fabs(real) < INFINITY) add_term<Element>(region.moments, value, scale);
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    sum_regions(const Label* labels, const Element* image, Extent extent, Index index, Region* rows) {
  __shared__ Number memory[(sizeof(Region) << cache_bits) / sizeof(Number)];
  Region* cache = reinterpret_cast<Region*>(memory);
  for (int i = threadIdx.x; i < 1 << cache_bits; i += threads) cache[i] = {};
  meet<threads>();

  Walk walk(extent, blockIdx.x * threads + threadIdx.x);
  const unsigned stride = walks_down ? extent.columns : 1;
  Region region;
  double scale = 0;
  for (int step = 0; step < walk.length; step += batch) {
    Group<Label, batch> next_labels;
    Group<Element, batch> values = {};
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const unsigned at = walk.at + min(step + i, walk.length - 1) * stride;
      next_labels.values[i] = labels[at];
      if constexpr (has_image) values.values[i] = image[at];
    }
#pragma unroll
    for (int i = 0; i < batch; ++i, walk.advance(extent)) {
      const Number label = label_of(next_labels[i]);
      if (label == 0 || step + i >= walk.length) continue;
      if (label != region.label) {
        hand_in(region, cache, index, rows);
        region = {label};
        if constexpr (has_image) scale = scale_of_level(look_up(index, label).level);
      }
      add_element(region, walk.place, values[i], scale);
    }
  }
  merge_lanes(region);
  hand_in(region, cache, index, rows);
  meet<threads>();
  for (int i = threadIdx.x; i < 1 << cache_bits; i += threads) {
    if (cache[i].label != 0) add_to_row(cache[i], index, rows);
  }
}
