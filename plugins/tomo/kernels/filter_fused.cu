// A block takes two angles of one detector row from samples to filtered rows, with one read and one write of
// global memory. The samples are attenuation or, with FLAT_FIELD, counts. `filtered` may be `sinogram`,
// unless it EXTENDS the rows.
#include <kiln/device/half.cuh>

#include "filter_lines.cuh"
#include "line_convolution.cuh"
#include "transmission.cuh"

using Sample = SAMPLE_TYPE;
constexpr bool flat_field = FLAT_FIELD;
constexpr bool extends = EXTENDS;
using Source = tomo::RowSource<extends>;
constexpr int length = LENGTH;
constexpr int points = FFT_POINTS;
using Convolution = tomo::LineConvolution<length, points, TWIDDLE_STEP>;

constexpr int threads = Convolution::threads;
constexpr int wanted_blocks = 65536 / (POINT_REGISTERS * points * (threads < 64 ? 64 : threads));
constexpr int resident_blocks = wanted_blocks < 1 ? 1 : wanted_blocks;
/// A row fills more than a quarter of the line and at most half, so only these elements of a thread can hold
/// samples, and the compiler drops the arithmetic of the other outputs.
constexpr int sample_points = points / 2;

__device__ __forceinline__ int column_of(int k) { return static_cast<int>(threadIdx.x) + k * threads; }
__device__ __forceinline__ bool in_row(int k, int columns) {
  return k < points / 4 || column_of(k) < columns;
}

struct Repairs {
  int non_finite = 0;
  int floored = 0;
};

/// One angle of the pair.
struct Row {
  tomo::CountRow<Sample> counts;

  /// Transmission if the samples are counts.
  __device__ float operator()(int column) const {
    if constexpr (flat_field) return counts(column);
    return static_cast<float>(counts.samples[column]);
  }
  /// The same without branches, so that all loads are in flight together. Sets `flawed` where `repair` must
  /// look again: a dead pixel falls below the floor, and 16 bits hold no finite sample that is too large.
  __device__ __forceinline__ float unchecked(int column, bool& flawed) const {
    float value = static_cast<float>(counts.samples[column]);
    if constexpr (flat_field) {
      if constexpr (sizeof(Sample) > 2) flawed |= !tomo::usable(value);
      value = tomo::unchecked_transmission(value, counts.offsets[column], counts.gains[column]);
      flawed |= value < tomo::least_transmission;
    }
    flawed |= !tomo::usable(value);
    return value;
  }
  __device__ float repair(int column, bool counted, Repairs& repairs) const {
    float value = (*this)(column);
    if (!tomo::usable(value)) {
      repairs.non_finite += counted && (!flat_field || counts.is_alive(column));
      value =
          flat_field ? counts.stand_in(column) : tomo::from_neighbours(*this, column, counts.columns, 0.0f);
    }
    repairs.floored += counted && flat_field && value < tomo::least_transmission;
    return value;
  }
};

/// Fills the first half of the line with attenuation. Beyond the row, its last column repeats. Repairs are
/// added to `counters` unless that is null.
__device__ __forceinline__ void load_samples(float2 (&values)[points], const Convolution& line, Row real,
                                             Row imaginary, const Source& source, int columns,
                                             bool has_partner, unsigned long long* counters) {
  const auto place_of = [=](int k) { return in_row(k, columns) ? column_of(k) : columns - 1; };
  const auto source_of = [=](int k) { return source.source_of(place_of(k)); };
  unsigned flaws = 0;
#pragma unroll
  for (int k = 0; k < sample_points; ++k) {
    bool flawed = false;
    values[k].x = real.unchecked(source_of(k), flawed);
    values[k].y = imaginary.unchecked(source_of(k), flawed);
    flaws |= flawed ? 1U << k : 0U;
  }

  // Repairs pass through the thread's own slots, since a loop cannot index registers.
  if (flaws != 0) {
    Repairs repairs;
    for (unsigned rest = flaws; rest != 0; rest &= rest - 1) {
      const int k = __ffs(static_cast<int>(rest)) - 1;
      const bool is_own = in_row(k, columns) && source.has(column_of(k));
      line.slot(k).x = real.repair(source_of(k), is_own, repairs);
      line.slot(k).y = imaginary.repair(source_of(k), is_own && has_partner, repairs);
    }
#pragma unroll
    for (int k = 0; k < sample_points; ++k) {
      if ((flaws >> k & 1) != 0) values[k] = line.slot(k);
    }
    if (counters != nullptr) {
      tomo::tally(counters, repairs.non_finite);
      tomo::tally(counters + 1, repairs.floored);
    }
  }

  if constexpr (flat_field) {
#pragma unroll
    for (int k = 0; k < sample_points; ++k) {
      values[k] = make_float2(tomo::attenuation(values[k].x), tomo::attenuation(values[k].y));
    }
  }
  if constexpr (extends) {
#pragma unroll
    for (int k = 0; k < sample_points; ++k) {
      const float weight = source.weight(place_of(k));
      values[k] = make_float2(values[k].x * weight, values[k].y * weight);
    }
  }
}

/// The convolution is circular, so the left padding follows the right one. Holds a barrier.
__device__ __forceinline__ void pad(float2 (&values)[points], int columns, bool with_edge) {
  __shared__ float2 edges[2];
  const float2 zero = make_float2(0.0f, 0.0f);
  if (threadIdx.x == 0) edges[0] = with_edge ? values[0] : zero;
  if (threadIdx.x == threads - 1) edges[1] = with_edge ? values[sample_points - 1] : zero;
  __syncthreads();
  const float2 left = edges[0];
  const float2 right = edges[1];
  // The two paddings meet between 5/8 and 3/4 of the line.
  const int left_begin = length - (length - columns) / 2;
#pragma unroll
  for (int k = 0; k < points; ++k) {
    if (k >= sample_points) {
      values[k] = k < points * 5 / 8 || (k < points * 3 / 4 && column_of(k) < left_begin) ? right : left;
    } else if (!in_row(k, columns)) {
      values[k] = right;
    }
  }
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    filter_fused(const Sample* sinogram, const float* __restrict__ offsets, const float* __restrict__ gains,
                 float* filtered, float* peaks, const float* __restrict__ response,
                 const float2* __restrict__ forward_twiddles, const float2* __restrict__ inverse_twiddles,
                 unsigned long long* repair_counts, long long angles, long long rows, int columns,
                 int pad_with_edge, long long counted_begin, long long counted_end,
                 const tomo::Extension* __restrict__ extensions) {
  extern __shared__ float2 slots[];
  const Convolution convolve{slots, forward_twiddles, inverse_twiddles, response};
  const tomo::AnglePair pair(blockIdx.x, angles, rows, columns);
  const Source source(extensions, pair.row, columns);
  const long long pixel = flat_field ? pair.row * source.columns() : 0;
  const auto row_at = [=](long long start) {
    return Row{{sinogram + (extends ? start / 2 : start), offsets + pixel, gains + pixel, source.columns()}};
  };

  float2 values[points];
  const bool counted = pair.row >= counted_begin && pair.row < counted_end;
  load_samples(values, convolve, row_at(pair.real), row_at(pair.imaginary), source, columns,
               pair.has_partner(), counted ? repair_counts : nullptr);
  pad(values, columns, pad_with_edge != 0);
  convolve(values);

  float* real = filtered + pair.real + threadIdx.x;
  float* imaginary = filtered + pair.imaginary + threadIdx.x;
  float magnitude = 0.0f;
#pragma unroll
  for (int k = 0; k < sample_points; ++k) {
    if (!in_row(k, columns)) continue;
    real[k * threads] = values[k].x;
    magnitude = fmaxf(magnitude, fabsf(values[k].x));
    if (!pair.has_partner()) continue;
    imaginary[k * threads] = values[k].y;
    magnitude = fmaxf(magnitude, fabsf(values[k].y));
  }
  if (peaks != nullptr) tomo::raise_peak<threads>(peaks + pair.row, magnitude);
}
