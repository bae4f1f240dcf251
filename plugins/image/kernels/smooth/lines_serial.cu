// For a CPU: one thread stages its lines side by side, so that the loops over them vectorise.
#include "lines.cuh"

constexpr int stretch = STRETCH;
constexpr int at_once = 2;  // Items whose sums stay in registers, to hide a multiply-add's latency.

struct Staging {
  Real items[stretch + tap_batch][lanes];
  Real sums[stretch][lanes];
};

/// Where the lines start in one array.
struct Starts {
  long long of[lanes];
  bool are_neighbours;

  __device__ Starts(const Bundle<stretch>& bundle, const Lines& lines, int length) {
    for (int lane = 0; lane < lanes; ++lane) of[lane] = bundle.start(lines, lane, length);
    are_neighbours = bundle.first_line + lanes <= lines.count && of[lanes - 1] == of[0] + lanes - 1;
  }
};

template <class Type>
__device__ void gather(Real* __restrict__ to, const Type* from, const Starts& starts) {
  if (starts.are_neighbours) {
    for (int lane = 0; lane < lanes; ++lane) to[lane] = static_cast<Real>(from[starts.of[0] + lane]);
  } else {
    for (int lane = 0; lane < lanes; ++lane) to[lane] = static_cast<Real>(from[starts.of[lane]]);
  }
}

// Spare lanes repeat the last line, results included.
template <class Type>
__device__ void scatter(Type* __restrict__ to, const Real* from, const Starts& starts) {
  if (starts.are_neighbours) {
    for (int lane = 0; lane < lanes; ++lane) to[starts.of[0] + lane] = kiln::convert<Type>(from[lane]);
  } else {
    for (int lane = 0; lane < lanes; ++lane) to[starts.of[lane]] = kiln::convert<Type>(from[lane]);
  }
}

__device__ void add_taps(Real* __restrict__ totals, const Real* items, const Real* weights, int taps) {
  Real sums[at_once * lanes];
  memcpy(sums, totals, sizeof sums);
  for (int tap = 0; tap < taps; ++tap) {
    for (int k = 0; k < at_once * lanes; ++k) sums[k] = fma(weights[tap], items[tap * lanes + k], sums[k]);
  }
  memcpy(totals, sums, sizeof sums);
}

extern "C" __global__ void filter_serial(const void* from, const bool reads_samples, void* to,
                                         const bool writes_results, const Lines lines, const Real* weights,
                                         const int taps, const Border border, const Real cval) {
  extern __shared__ Staging memory[];
  Staging& staging = memory[0];
  const Bundle<stretch> bundle(lines);
  const int wanted = min(stretch, lines.along.count - bundle.first_item);
  memset(staging.sums, 0, (wanted + at_once - 1) / at_once * at_once * sizeof staging.sums[0]);

  const Starts sources(bundle, lines, lines.along.size);
  for (int done = 0; done < taps; done += tap_batch) {
    const int batch = min(tap_batch, taps - done);
    for (int item = 0; item < wanted + batch - 1; ++item) {
      const long long source = bundle.source(lines, done + item, taps, border);
      if (source < 0) {
        for (Real& value : staging.items[item]) value = cval;
      } else if (reads_samples) {
        gather(staging.items[item], static_cast<const Sample*>(from) + source, sources);
      } else {
        gather(staging.items[item], static_cast<const Real*>(from) + source, sources);
      }
    }
    for (int item = 0; item < wanted; item += at_once)
      add_taps(staging.sums[item], staging.items[item], weights + done, batch);
  }

  const Starts results(bundle, lines, lines.along.count);
  for (int item = 0; item < wanted; ++item) {
    const long long offset = (bundle.first_item + item) * lines.stride;
    if (writes_results) {
      scatter(static_cast<Result*>(to) + offset, staging.sums[item], results);
    } else {
      scatter(static_cast<Real*>(to) + offset, staging.sums[item], results);
    }
  }
}
