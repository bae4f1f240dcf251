// A thread averages one pixel's flats and darks, and stores D and 1 / (F - D).
#include <kiln/device/half.cuh>

#include "samples.cuh"

using Flat = FLAT_TYPE;
using Dark = DARK_TYPE;
constexpr int block = BLOCK;

struct Mean {
  double sum = 0;
  int count = 0;
};

/// Leaves out the frames in which the pixel is not finite.
template <class T>
__device__ inline Mean mean_over_frames(const T* pixel, int frames, long long pixels) {
  Mean mean;
#pragma unroll 8
  for (int frame = 0; frame < frames; ++frame) {
    const float value = static_cast<float>(pixel[frame * pixels]);
    mean.sum += tomo::usable(value) ? value : 0.0f;
    mean.count += tomo::usable(value);
  }
  return mean;
}

extern "C" __global__ void __launch_bounds__(block)
    flat_means(const Flat* __restrict__ flats, const Dark* __restrict__ darks, float* __restrict__ offsets,
               float* __restrict__ gains, unsigned long long* repairs, int flat_frames, int dark_frames,
               long long pixels, long long counted_begin, long long counted_end) {
  const long long pixel = static_cast<long long>(blockIdx.x) * block + threadIdx.x;
  if (pixel >= pixels) return;
  const Mean flat = mean_over_frames(flats + pixel, flat_frames, pixels);
  const Mean dark = dark_frames > 0 ? mean_over_frames(darks + pixel, dark_frames, pixels) : Mean{};
  const double offset = dark.count > 0 ? dark.sum / dark.count : 0.0;
  const double beam = flat.count > 0 ? flat.sum / flat.count - offset : 0.0;
  const bool dead = beam < 1e-30 || (dark_frames > 0 && dark.count == 0);
  offsets[pixel] = static_cast<float>(offset);
  gains[pixel] = dead ? 0.0f : static_cast<float>(1 / beam);

  if (pixel >= counted_begin && pixel < counted_end) {
    tomo::tally(repairs, dead);
    tomo::tally(repairs + 1, flat_frames - flat.count + dark_frames - dark.count);
  }
}
