// The phantom as a volume, as its exact sinogram, and as a detector would record it.
#include "ellipsoids.cuh"

constexpr int block = BLOCK;
constexpr int count = COLUMNS;
using Share = tomo::RowShare<block, count>;

extern "C" __global__ void __launch_bounds__(block)
    phantom_volume(const tomo::Ellipsoid* __restrict__ ellipsoids, float* __restrict__ volume, int bodies,
                   int columns, double first_z) {
  const Share share(columns, columns);
  const double middle = (columns - 1) / 2.0;
  for (int i = 0; i < count && share.column(i) < columns; ++i) {
    double sum = 0;
    for (int e = 0; e < bodies; ++e) {
      if (ellipsoids[e].contains(share.column(i) - middle, share.row - middle, first_z + share.frame)) {
        sum += ellipsoids[e].value;
      }
    }
    volume[share.line + share.column(i)] = static_cast<float>(sum);
  }
}

/// `directions` holds the cosine and the sine of each angle.
extern "C" __global__ void __launch_bounds__(block)
    phantom_sinogram(const tomo::Ellipsoid* __restrict__ ellipsoids, const double* __restrict__ directions,
                     float* __restrict__ sinogram, int bodies, long long rows, int columns, double first_z,
                     double center) {
  const Share share(rows, columns);
  double sums[count] = {};
  tomo::project(ellipsoids, bodies, directions[2 * share.frame], directions[2 * share.frame + 1],
                first_z + share.row, share.first - center, block, sums);
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (share.column(i) < columns) sinogram[share.line + share.column(i)] = static_cast<float>(sums[i]);
  }
}

/// A hash of a key and a counter, so that a draw depends on its place in the scan alone.
__device__ inline unsigned long long mix(unsigned long long key, unsigned long long counter) {
  unsigned long long bits = key + (counter + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
  return bits ^ bits >> 31;
}

/// Four 16-bit uniform deviates, summed: close to normal, with mean 0 and variance 1, and within 3.5.
__device__ inline float deviate(unsigned long long bits) {
  int sum = 0;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<int>(bits >> shift & 0xFFFF);
  return static_cast<float>(sum - 2 * 0xFFFF) * (1.7320508f / 65536.0f);
}

/// Projections; flats, with no bodies; or darks, with no photons. `first_frame` keeps their noise apart.
extern "C" __global__ void __launch_bounds__(block)
    phantom_frames(const tomo::Ellipsoid* __restrict__ ellipsoids, const double* __restrict__ directions,
                   unsigned short* __restrict__ frames, int bodies, long long rows, int columns,
                   double first_z, double center, long long first_frame, long long first_row, float photons,
                   float dark, float unevenness, float noise, long long seed) {
  const Share share(rows, columns);
  double sums[count] = {};
  if (bodies > 0) {
    tomo::project(ellipsoids, bodies, directions[2 * share.frame], directions[2 * share.frame + 1],
                  first_z + share.row, share.first - center, block, sums);
  }
  const unsigned long long gain_key = mix(seed, 0);
  const unsigned long long dark_key = mix(seed, 1);
  const unsigned long long noise_key = mix(seed, 2 + first_frame + share.frame);
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const int column = share.column(i);
    if (column >= columns) break;
    const long long pixel = (first_row + share.row) * columns + column;
    const float across = (2.0f * static_cast<float>(column) + 1.0f) / static_cast<float>(columns) - 1.0f;
    const float gain = 1.0f + unevenness * (0.1f * deviate(mix(gain_key, pixel)) - across * across);
    const float offset = dark * (1.0f + 0.1f * unevenness * deviate(mix(dark_key, pixel)));
    const float mean = photons * gain * expf(-static_cast<float>(sums[i]));
    const float counts = offset + mean + noise * sqrtf(mean) * deviate(mix(noise_key, pixel)) + 0.5f;
    frames[share.line + column] = static_cast<unsigned short>(counts < 0.0f       ? 0.0f
                                                              : counts < 65535.0f ? counts
                                                                                  : 65535.0f);
  }
}
