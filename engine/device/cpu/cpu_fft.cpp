#include "device/cpu/cpu_fft.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "device/common_rules.hpp"
#include "kiln/array.hpp"

namespace kiln::cpu {
namespace {

using Complex = std::complex<float>;

// Eigen's object remembers its plans, and cannot be shared between threads.
void eigen_forward(const Complex* in, Complex* out, std::int64_t size) {
  thread_local Eigen::FFT<float> fft;
  fft.fwd(out, in, size);
}

// Eigen's time grows with the largest prime factor, and beyond this the detour through a power of two wins.
bool has_large_factor(std::int64_t size) {
  for (int factor = 2; factor <= 31; ++factor) {
    while (size % factor == 0) size /= factor;
  }
  return size > 1;
}

/// The forward transform of one line.
class LineTransform {
 public:
  explicit LineTransform(std::int64_t size) : size_(size) {
    if (!has_large_factor(size)) return;
    const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * size - 1)));
    std::vector<Complex> filter(padded);
    for (std::int64_t k = 0; k < size; ++k) {
      chirp_.emplace_back(std::polar(1.0, -std::numbers::pi * (k * k % (2 * size)) / size));
      filter[k] = filter[(padded - k) % padded] = std::conj(chirp_[k]) / static_cast<float>(padded);
    }
    response_.resize(padded);
    eigen_forward(filter.data(), response_.data(), padded);
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::size_t scratch_size() const { return 2 * response_.size(); }

  void apply(const Complex* in, Complex* out, Complex* scratch) const {
    if (chirp_.empty()) return eigen_forward(in, out, size_);
    // Bluestein's algorithm: the transform is a convolution with a chirp.
    const std::int64_t padded = std::ssize(response_);
    Complex* signal = scratch;
    Complex* spectrum = scratch + padded;
    for (std::int64_t k = 0; k < size_; ++k) signal[k] = in[k] * chirp_[k];
    std::fill(signal + size_, signal + padded, Complex());
    eigen_forward(signal, spectrum, padded);
    for (std::int64_t k = 0; k < padded; ++k) spectrum[k] = std::conj(spectrum[k] * response_[k]);
    eigen_forward(spectrum, signal, padded);
    for (std::int64_t k = 0; k < size_; ++k) out[k] = std::conj(signal[k]) * chirp_[k];
  }

 private:
  std::int64_t size_;
  std::vector<Complex> chirp_;
  std::vector<Complex> response_;
};

class CpuFft final : public Fft {
 public:
  CpuFft(const FftSpec& spec, ThreadPool& pool)
      : pool_(pool), count_(spec.batch * element_count(spec.shape)) {
    for (auto size = spec.shape.rbegin(); size != spec.shape.rend(); ++size) {
      if (*size > 1) axes_.emplace_back(*size);
    }
  }

  void forward(void* data) override { transform(static_cast<Complex*>(data), 1); }
  void inverse(void* data) override { transform(static_cast<Complex*>(data), -1); }

 private:
  // The inverse is the forward transform between two conjugations, which a `sign` of -1 asks for.
  void transform(Complex* data, float sign) const {
    std::int64_t stride = 1;
    for (const LineTransform& axis : axes_) {
      transform_axis(data, axis, stride, sign);
      stride *= axis.size();
    }
  }

  void transform_axis(Complex* data, const LineTransform& axis, std::int64_t stride, float sign) const {
    // Neighbouring lines share cache lines, so they are gathered in bundles.
    const std::int64_t size = axis.size();
    const std::int64_t bundle = std::min<std::int64_t>(stride, 8);
    const std::int64_t bundles_per_plane = ceil_div(stride, bundle);
    const std::int64_t bundles = count_ / (size * stride) * bundles_per_plane;
    const auto flip = [sign](Complex value) { return Complex(value.real(), sign * value.imag()); };

    pool_.for_ranges(bundles, ceil_div(8192, size * bundle), [&](std::int64_t begin, std::int64_t end) {
      std::vector<Complex> in(size * bundle), out(size * bundle), scratch(axis.scratch_size());
      for (std::int64_t index = begin; index < end; ++index) {
        const std::int64_t offset = index % bundles_per_plane * bundle;
        const std::int64_t lines = std::min(bundle, stride - offset);
        Complex* first = data + index / bundles_per_plane * size * stride + offset;
        for (std::int64_t k = 0; k < size; ++k) {
          for (std::int64_t line = 0; line < lines; ++line)
            in[line * size + k] = flip(first[k * stride + line]);
        }
        for (std::int64_t line = 0; line < lines; ++line) {
          axis.apply(&in[line * size], &out[line * size], scratch.data());
        }
        for (std::int64_t k = 0; k < size; ++k) {
          for (std::int64_t line = 0; line < lines; ++line)
            first[k * stride + line] = flip(out[line * size + k]);
        }
      }
    });
  }

  ThreadPool& pool_;
  std::int64_t count_;
  std::vector<LineTransform> axes_;  ///< The fastest first.
};

}  // namespace

std::unique_ptr<Fft> make_fft(const FftSpec& spec, ThreadPool& pool) {
  check_fft(spec);
  return std::make_unique<CpuFft>(spec, pool);
}

}  // namespace kiln::cpu
