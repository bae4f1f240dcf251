// Multiplies one axis of an (outer, axis, inner) array by a banded matrix. A thread makes the same elements
// of four lines, which share their weights.
#include "resample.cuh"

constexpr int lines = image::resampled_lines;
using Lines = image::Packed<Work, lines>;

// `load(index)` gives that element of each line.
template <class Load>
__device__ __forceinline__ void weighted(Lines (&sums)[1], const Pass& pass, int64_t element, Load load) {
  int index = pass.firsts[element] - pass.held_first;
  if constexpr (picks) {
    sums[0] = load(index);
  } else {
    const Real* weight = static_cast<const Real*>(pass.weights) + element;
    sums[0] = filled_with<lines>(*weight);
#pragma unroll 4
    for (int left = pass.lengths[element]; left > 0; --left) {
      weight += pass.table_size;
      add_weighted(sums[0], *weight, load(index));
      // Only a border that wraps leads a band past the end.
      if (++index == pass.held_size) index = 0;
    }
  }
}

// The same for neighbouring elements, whose bands overlap, with one load for all that need it.
template <int run, class Load>
__device__ __forceinline__ void weighted(Lines (&sums)[run], const Pass& pass, int64_t first, Load load) {
  const Real* weights = static_cast<const Real*>(pass.weights) + first;
  int starts[run], lengths[run];
  int begin = INT_MAX, end = 0;
#pragma unroll
  for (int i = 0; i < run; ++i) {
    const int element = static_cast<int>(min(int64_t{i}, pass.size - 1 - first));
    starts[i] = pass.firsts[first + element] - pass.held_first;
    lengths[i] = element == i ? pass.lengths[first + i] : 0;
    sums[i] = filled_with<lines>(weights[element]);
    begin = min(begin, starts[i]);
    end = max(end, starts[i] + lengths[i]);
  }
  weights += pass.table_size;
#pragma unroll 2
  for (int index = begin; index < end; ++index) {
    const Lines loaded = load(index < pass.held_size ? index : index - pass.held_size);
#pragma unroll
    for (int i = 0; i < run; ++i) {
      const auto tap = static_cast<unsigned>(index - starts[i]);
      const bool is_in_band = tap < static_cast<unsigned>(lengths[i]);
      const Real weight =
          is_in_band ? weights[uint64_t{tap} * static_cast<unsigned>(pass.table_size) + i] : 0;
      add_weighted(sums[i], weight, loaded);
    }
  }
}

template <int run, class Source, class Target>
__device__ __forceinline__ void resample(const Source* __restrict__ source, Target* __restrict__ target,
                                         const Pass& pass, bool is_packed, const Clip<Target>& clip) {
  uint64_t rest = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  const int64_t inner = is_packed         ? lines * image::split_off(rest, pass.inner / lines)
                        : pass.inner == 1 ? 0
                                          : image::split_off(rest, pass.inner);
  const int64_t first = run * image::split_off(rest, (pass.size + run - 1) / run);
  const int64_t outer = is_packed ? rest : lines * rest;
  if (outer >= pass.outer) return;
  source += outer * pass.held_size * pass.inner + inner;
  target += (outer * pass.size + first) * pass.inner + inner;
  const int last_line = static_cast<int>(min(pass.outer - outer, int64_t{lines})) - 1;

  Lines sums[run];
  if (is_packed) {
    weighted(sums, pass, first, [&](int index) {
      return as_work(image::Packed<Source, lines>::load(source + index * pass.inner));
    });
  } else {
    weighted(sums, pass, first, [&](int index) {
      image::Packed<Source, lines> loaded;
#pragma unroll
      for (int i = 0; i < lines; ++i)
        loaded.values[i] = source[(int64_t{min(i, last_line)} * pass.held_size + index) * pass.inner];
      return as_work(loaded);
    });
  }

#pragma unroll
  for (int element = 0; element < run; ++element, target += pass.inner) {
    if (first + element >= pass.size) break;
    image::Packed<Target, lines> results;
#pragma unroll
    for (int i = 0; i < lines; ++i) results.values[i] = clip(sums[element].values[i]);
    if (is_packed) {
      results.store(target);
      continue;
    }
#pragma unroll
    for (int i = 0; i < lines; ++i) {
      if (i <= last_line) target[i * pass.size * pass.inner] = results.values[i];
    }
  }
}

template <class Source, class Target>
__device__ __forceinline__ void resample(const void* source, void* target, const Pass& pass, bool is_packed,
                                         bool takes_runs, const double* low, const double* high) {
  const auto* from = static_cast<const Source*>(source);
  auto* to = static_cast<Target*>(target);
  if (PPT > 1 && takes_runs) return resample<PPT>(from, to, pass, is_packed, Clip<Target>(low, high));
  resample<1>(from, to, pass, is_packed, Clip<Target>(low, high));
}

/// The first pass reads the image, and the last writes the result, clipped if `low` and `high` are given.
extern "C" __global__ void __launch_bounds__(BLOCK)
    resample_axis(const void* source, void* target, Pass pass, bool is_first, bool is_last, bool is_packed,
                  bool takes_runs, const double* low, const double* high) {
  // Passes whose types are the same share their code.
  const bool reads_work = !is_first && !kiln::detail::is_same<Element, Work>;
  const bool writes_work = !is_last && !kiln::detail::is_same<Result, Work>;
  if (reads_work && writes_work)
    return resample<Work, Work>(source, target, pass, is_packed, takes_runs, low, high);
  if (reads_work) return resample<Work, Result>(source, target, pass, is_packed, takes_runs, low, high);
  if (writes_work) return resample<Element, Work>(source, target, pass, is_packed, takes_runs, low, high);
  resample<Element, Result>(source, target, pass, is_packed, takes_runs, low, high);
}
