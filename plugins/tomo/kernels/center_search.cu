// Vo's measure of a trial centre, read from the spectrum U(ky, kx) of a half turn stacked on zeros.
//
// The mirrored copy that a trial stacks below has the spectrum -(-1)^ky exp(-4 pi i kx c / length) U(ky,
// -kx); the sign is that of a mirrored slope. An object within half the detector's width of the axis has no
// energy where |ky| >= wedge_slope |kx|, so what lies there comes from steps at the joins.

constexpr int block = BLOCK;
constexpr double pi = 3.14159265358979323846;

struct alignas(8) Complex {
  float re;
  float im;
};

__device__ inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ inline Complex operator*(float a, Complex b) { return {a * b.re, a * b.im}; }
__device__ inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Complex conjugate(Complex a) { return {a.re, -a.im}; }
__device__ inline float magnitude(Complex a) { return sqrtf(a.re * a.re + a.im * a.im); }

__device__ inline int thread_index() { return static_cast<int>(blockIdx.x * block + threadIdx.x); }

/// The spectra of the half turn's first and last rows, p and q, as the one line p + i q.
///
/// Outside the object's wedge U = (p - (-1)^ky q) / (1 - exp(-i pi ky / bins)), so a least-squares fit to the
/// even ky gives p - q, and one to the odd ky gives p + q. `differences` holds the denominators.
extern "C" __global__ void __launch_bounds__(block)
    center_joins(const Complex* __restrict__ spectrum, const Complex* __restrict__ differences,
                 const float* __restrict__ smoothing, Complex* __restrict__ joins, int bins, int length,
                 int first_ky, float wedge_slope) {
  const int column = thread_index();
  if (column >= length) return;
  const int kx = column < length - column ? column : length - column;
  const int edge = static_cast<int>(ceilf(wedge_slope * static_cast<float>(kx)));
  const int first = edge > first_ky ? edge : first_ky;
  if (first + 1 >= bins) {
    joins[column] = {0.0f, 0.0f};
    return;
  }

  float total = 0.0f;
  const auto fit = [&](int parity) {
    Complex sum{0.0f, 0.0f};
    float weights = 0.0f;
#pragma unroll 4
    for (int ky = first + ((first + parity) & 1); ky < bins; ky += 2) {
      const float weight = 1.0f / static_cast<float>(ky * ky);
      const Complex above = spectrum[static_cast<long long>(ky) * length + column];
      const Complex below = spectrum[static_cast<long long>(2 * bins - ky) * length + column];
      sum = sum + weight * (above * differences[ky] + below * conjugate(differences[ky]));
      weights += weight;
    }
    total += weights;
    return (1.0f / weights) * sum;
  };
  const Complex even = fit(0);
  const Complex odd = fit(1);
  // A frequency counts as far as the fit is certain of it.
  joins[column] = smoothing[kx] * sqrtf(total) * ((odd + even) + Complex{0.0f, 1.0f} * (odd - even));
}

/// For each centre `index / 2`, over the columns that both rows cover: the energy of the two rows, and the
/// part of it that cancels when the mirrored last row is joined to the first.
extern "C" __global__ void __launch_bounds__(block)
    center_match(const Complex* __restrict__ joins, float* __restrict__ matches, int columns) {
  const int index = thread_index();
  if (index >= 2 * columns - 1) return;
  const int first = index < columns ? 0 : index - columns + 1;
  float energy = 0.0f;
  float cancelled = 0.0f;
#pragma unroll 8
  for (int column = first; column <= index - first; ++column) {
    const float p = joins[column].re;
    const float q = joins[index - column].im;
    energy += p * p + q * q;
    cancelled -= 2.0f * p * q;
  }
  matches[2 * index] = energy;
  matches[2 * index + 1] = cancelled;
}

/// The summed magnitude of the stacked image's spectrum outside the wedge, for one trial and one |ky|.
extern "C" __global__ void __launch_bounds__(block)
    center_wedge(const Complex* __restrict__ spectrum, const float* __restrict__ smoothing,
                 float* __restrict__ sums, int bins, int length, int first_ky, float wedge_slope, int trials,
                 double first_trial, double step) {
  const int index = thread_index();
  if (index >= trials * (bins - first_ky)) return;
  const int ky = first_ky + index / trials;
  const double turn = -4 * pi * (first_trial + step * (index % trials)) / length;
  const Complex rotation{static_cast<float>(cos(turn)), static_cast<float>(sin(turn))};

  // The image is real, so U(ky, -kx) is the conjugate of U(-ky, kx), and negative kx add nothing new.
  const Complex* above = spectrum + static_cast<long long>(ky) * length;
  const Complex* below = spectrum + static_cast<long long>(2 * bins - ky) * length;
  const int edge = static_cast<int>(static_cast<float>(ky) / wedge_slope);
  const int last = edge < length / 4 ? edge : length / 4;
  Complex shift = (ky % 2 == 0 ? -1.0f : 1.0f) * rotation;
  float sum = 0.0f;
  for (int kx = 2; kx <= last; ++kx) {
    shift = shift * rotation;
    // Dividing by kx turns the spectrum of the slopes back into that of the values.
    sum += smoothing[kx] / static_cast<float>(kx) *
           (magnitude(above[kx] + shift * conjugate(below[kx])) +
            magnitude(below[kx] + shift * conjugate(above[kx])));
  }
  sums[index] = sum;
}
