// Applies the gain to the spectrum Z of a projection whose even and odd rows are real and imaginary parts.
//
// With M lines, line k of Z holds the frequencies k and k + M of the 2M rows. If their gains have the mean S
// and the half difference D, and t = pi k / M, the filtered spectrum is
//   Z'(k, l) = (S - D sin t) Z(k, l) + i D cos t conj Z(-k, -l),
// and for (-k, -l) the same with -t. A block therefore takes a line together with its mirror image.

constexpr int threads = LINE_THREADS;
constexpr int in_flight = 4;

__device__ inline float square(int index) { return static_cast<float>(index) * static_cast<float>(index); }

__device__ inline float2 mix(float2 own, float own_gain, float2 mirror, float mirror_gain) {
  return make_float2(own_gain * own.x + mirror_gain * mirror.y, own_gain * own.y + mirror_gain * mirror.x);
}

extern "C" __global__ void __launch_bounds__(threads)
    paganin_multiply(float2* padded, int lines, int length, float row_curvature, float column_curvature) {
  const int pairs = lines / 2 + 1;
  const int k = static_cast<int>(blockIdx.x % pairs);
  float2* frame = padded + static_cast<long long>(blockIdx.x / pairs) * lines * length;
  float2* line = frame + static_cast<long long>(k) * length;
  float2* mirror = frame + static_cast<long long>(k == 0 ? 0 : lines - k) * length;
  const int end = line == mirror ? length / 2 + 1 : length;

  float sine;
  float cosine;
  sincospif(static_cast<float>(k) / static_cast<float>(lines), &sine, &cosine);
  const float low = 1.0f + row_curvature * square(k);
  const float high = 1.0f + row_curvature * square(lines - k);
  // The half of S and D, and the normalisation that the two transforms leave out.
  const float scale = 0.5f / (static_cast<float>(lines) * static_cast<float>(length));

  for (int first = static_cast<int>(threadIdx.x); first < end; first += in_flight * threads) {
    float2 own[in_flight];
    float2 opposite[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int l = first + i * threads < end ? first + i * threads : first;
      own[i] = line[l];
      opposite[i] = mirror[l == 0 ? 0 : length - l];
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int l = first + i * threads;
      if (l >= end) break;
      const float across = column_curvature * square(2 * l < length ? l : length - l);
      const float low_gain = scale / (low + across);
      const float high_gain = scale / (high + across);
      const float mean = low_gain + high_gain;
      const float difference = low_gain - high_gain;
      line[l] = mix(own[i], mean - difference * sine, opposite[i], difference * cosine);
      mirror[l == 0 ? 0 : length - l] =
          mix(opposite[i], mean + difference * sine, own[i], difference * cosine);
    }
  }
}
