// Multiplies one axis of an (outer, axis, inner) array by a banded matrix. A thread makes the same element of
// four lines, which share their weights.
#include <kiln/device/convert.cuh>

#include "packed.cuh"
#include "resample_pass.cuh"

using Element = ELEMENT;
using Work = WORK;  // What passes hand to each other.
using Real = REAL;
using Result = RESULT;
constexpr bool picks = PICKS;  // Each band is one element, which is copied.
constexpr int lines = image::resampled_lines;

using Pass = image::ResamplePass;

// `load(index)` gives that element of each line.
template <class Load>
__device__ __forceinline__ image::Packed<Work, lines> weighted(const Pass& pass, int64_t element, Load load) {
  int index = pass.firsts[element] - pass.held_first;
  image::Packed<Work, lines> sums;
  if constexpr (picks) {
    const auto loaded = load(index);
#pragma unroll
    for (int i = 0; i < lines; ++i) sums.values[i] = kiln::convert<Work>(loaded.values[i]);
  } else {
    const Real* weight = static_cast<const Real*>(pass.weights) + element;
#pragma unroll
    for (int i = 0; i < lines; ++i) sums.values[i] = *weight;
#pragma unroll 4
    for (int left = pass.lengths[element]; left > 0; --left) {
      const auto loaded = load(index);
      weight += pass.table_size;
#pragma unroll
      for (int i = 0; i < lines; ++i)
        sums.values[i] =
            fma(*weight, kiln::convert<Real>(loaded.values[i]), kiln::convert<Real>(sums.values[i]));
      // Only a border that wraps leads a band past the end.
      if (++index == pass.held_size) index = 0;
    }
  }
  return sums;
}

template <class Source, class Target>
__device__ __forceinline__ void resample(const Source* __restrict__ source, Target* __restrict__ target,
                                         const Pass& pass, bool is_packed, const double* low,
                                         const double* high) {
  uint64_t rest = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  const int64_t inner = is_packed         ? lines * image::split_off(rest, pass.inner / lines)
                        : pass.inner == 1 ? 0
                                          : image::split_off(rest, pass.inner);
  const int64_t element = image::split_off(rest, pass.size);
  const int64_t outer = is_packed ? rest : lines * rest;
  if (outer >= pass.outer) return;
  source += outer * pass.held_size * pass.inner + inner;
  target += (outer * pass.size + element) * pass.inner + inner;
  const int last_line = static_cast<int>(min(pass.outer - outer, int64_t{lines})) - 1;

  using Loaded = image::Packed<Source, lines>;
  const auto load_packed = [&](int index) { return Loaded::load(source + index * pass.inner); };
  const auto load_apart = [&](int index) {
    Loaded loaded;
#pragma unroll
    for (int i = 0; i < lines; ++i)
      loaded.values[i] = source[(int64_t{min(i, last_line)} * pass.held_size + index) * pass.inner];
    return loaded;
  };
  const auto sums = is_packed ? weighted(pass, element, load_packed) : weighted(pass, element, load_apart);

  image::Packed<Target, lines> results;
#pragma unroll
  for (int i = 0; i < lines; ++i) {
    results.values[i] = kiln::convert<Target>(sums.values[i]);
    if (low == nullptr) continue;
    const auto value = kiln::convert<Real>(sums.values[i]);
    if (value < Real(*low)) results.values[i] = kiln::convert<Target>(*low);
    if (value > Real(*high)) results.values[i] = kiln::convert<Target>(*high);
  }
  if (is_packed) return results.store(target);
#pragma unroll
  for (int i = 0; i < lines; ++i) {
    if (i <= last_line) target[i * pass.size * pass.inner] = results.values[i];
  }
}

/// The first pass reads the image, and the last writes the result, clipped if `low` and `high` are given.
extern "C" __global__ void __launch_bounds__(BLOCK)
    resample_axis(const void* source, void* target, Pass pass, bool is_first, bool is_last, bool is_packed,
                  const double* low, const double* high) {
  const auto* element = static_cast<const Element*>(source);
  const auto* work = static_cast<const Work*>(source);
  if (is_first && is_last) return resample(element, static_cast<Result*>(target), pass, is_packed, low, high);
  if (is_first) return resample(element, static_cast<Work*>(target), pass, is_packed, nullptr, nullptr);
  if (is_last) return resample(work, static_cast<Result*>(target), pass, is_packed, low, high);
  resample(work, static_cast<Work*>(target), pass, is_packed, nullptr, nullptr);
}
