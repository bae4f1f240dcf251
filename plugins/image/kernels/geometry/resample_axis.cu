// Multiplies one axis of an (outer, axis, inner) array by a banded matrix. A thread makes the same elements
// of four lines, which share their weights.
#include "resample.cuh"

using Layout = image::LineLayout;

// `load(index)` gives that element of each line.
template <class Load>
__device__ __forceinline__ void weighted(Lines (&sums)[1], const Pass& pass, int64_t element, Load load) {
  int index = pass.firsts[element] - pass.held_first;
  if constexpr (picks) {
    sums[0] = load(index);
  } else {
    const Real* weight = static_cast<const Real*>(pass.weights) + element;
    sums[0] = filled_with(*weight);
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
    sums[i] = filled_with(weights[element]);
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
                                         const Pass& pass, Layout layout, const Clip<Target>& clip) {
  uint64_t rest = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  const bool is_packed = layout == Layout::packed, is_stacked = layout == Layout::stacked;
  const int64_t across = is_stacked ? pass.inner : (pass.inner + lines - 1) / lines;
  const int64_t inner = across == 1 ? 0 : image::split_off(rest, across) * (is_packed ? lines : 1);
  const int64_t first = run * image::split_off(rest, (pass.size + run - 1) / run);
  const int64_t outer = is_stacked ? lines * rest : rest;
  if (outer >= pass.outer) return;
  source += outer * pass.held_size * pass.inner + inner;
  target += (outer * pass.size + first) * pass.inner + inner;
  const int64_t source_gap = is_stacked ? pass.held_size * pass.inner : across;
  const int64_t target_gap = is_stacked ? pass.size * pass.inner : across;
  const auto has_line = [&](int i) {
    return is_stacked ? outer + i < pass.outer : inner + i * across < pass.inner;
  };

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
        loaded.values[i] = source[(has_line(i) ? i * source_gap : 0) + index * pass.inner];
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
      if (has_line(i)) target[i * target_gap] = results.values[i];
    }
  }
}

template <class Source, class Target>
__device__ __forceinline__ void resample(const void* source, void* target, const Pass& pass, Layout layout,
                                         bool takes_runs, const double* low, const double* high) {
  const auto* from = static_cast<const Source*>(source);
  auto* to = static_cast<Target*>(target);
  if (PPT > 1 && takes_runs) return resample<PPT>(from, to, pass, layout, Clip<Target>(low, high));
  resample<1>(from, to, pass, layout, Clip<Target>(low, high));
}

/// The first pass reads the image, and the last writes the result, clipped if `low` and `high` are given.
extern "C" __global__ void __launch_bounds__(BLOCK)
    resample_axis(const void* source, void* target, Pass pass, bool is_first, bool is_last, Layout layout,
                  bool takes_runs, const double* low, const double* high) {
  // Passes whose types are the same share their code.
  const bool reads_work = !is_first && !kiln::detail::is_same<Element, Work>;
  const bool writes_work = !is_last && !kiln::detail::is_same<Result, Work>;
  if (reads_work && writes_work)
    return resample<Work, Work>(source, target, pass, layout, takes_runs, low, high);
  if (reads_work) return resample<Work, Result>(source, target, pass, layout, takes_runs, low, high);
  if (writes_work) return resample<Element, Work>(source, target, pass, layout, takes_runs, low, high);
  resample<Element, Result>(source, target, pass, layout, takes_runs, low, high);
}
