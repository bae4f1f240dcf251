// Draws every segment into three projections, in the colour of its direction. Ink is added in whole numbers,
// so the picture does not depend on the order.
#include "streamline.cuh"

using namespace tract;

/// A segment along one of the canvas's axes, in pixels.
struct Span {
  float from;
  float step;
  int size;    ///< Of the canvas.
  int stride;  ///< Between neighbours in the projection.
};

/// Inks a pixel wherever the segment passes a pixel's centre along `major`, the axis that it moves most
/// along.
__device__ inline void draw(Span major, Span minor, float3 colour, Ink* projection) {
  constexpr float ink_per_pixel = 32;  // Half a word then holds some 100 million crossings.
  const float to = major.from + major.step;
  const int begin = max(__float2int_ru((major.step > 0 ? major.from : to) - 0.5f), 0);
  const int end = min(__float2int_ru((major.step > 0 ? to : major.from) - 0.5f), major.size);
  if (begin >= end) return;

  const float slope = minor.step / major.step;
  const float amount = ink_per_pixel * sqrtf(fmaf(slope, slope, 1.0f));
  const auto whole = [=](float share) {
    return static_cast<unsigned long long>(__float2int_rn(amount * share));
  };
  const Ink ink{whole(colour.x) | whole(colour.y) << 32, whole(colour.z)};
  for (int i = begin; i < end; ++i) {
    const float across = fmaf(i + 0.5f - major.from, slope, minor.from);
    if (!(across >= 0 && across < minor.size)) continue;
    Ink& pixel = projection[i * major.stride + static_cast<int>(across) * minor.stride];
    if (ink.red_and_green != 0) atomicAdd(&pixel.red_and_green, ink.red_and_green);
    if (ink.blue != 0) atomicAdd(&pixel.blue, ink.blue);
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    draw_streamlines(const float* points, const long long* offsets, long long count, Canvas canvas,
                     Ink* ink) {
  const long long index = Group::index();
  if (index >= count) return;
  const Streamline streamline(points, offsets, index);
  for (int i = Group::lane(); i + 1 < streamline.size; i += lanes) {
    const float3 start = streamline[i];
    const float3 d = streamline.segment(i);
    const float squared = squared_norm(d);
    if (!(squared > 0 && squared < INFINITY)) continue;
    const float3 colour = make_float3(d.x * d.x / squared, d.y * d.y / squared, d.z * d.z / squared);
    const float from[3] = {start.x, start.y, start.z};
    const float step[3] = {d.x, d.y, d.z};
    const auto span = [&](int axis, int stride) {
      return Span{(from[axis] - canvas.corner[axis]) * canvas.pixels_per_mm,
                  step[axis] * canvas.pixels_per_mm, canvas.size[axis], stride};
    };
#pragma unroll
    for (int along = 0; along < 3; ++along) {
      const Span fast = span(along == 2 ? 1 : 2, 1);
      const Span slow = span(along == 0 ? 1 : 0, fast.size);
      const bool is_steep = fabsf(fast.step) > fabsf(slow.step);
      draw(is_steep ? fast : slow, is_steep ? slow : fast, colour, ink + canvas.first_pixel[along]);
    }
  }
}
