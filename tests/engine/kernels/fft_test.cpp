#include <complex>
#include <numbers>

#include "engine/kernels/bench.hpp"

namespace kiln::test {
namespace {

class Transform : public OnEachDevice {};
KILN_ON_EACH_DEVICE(Transform);

// By the definition, one axis after another. Real and imaginary parts alternate.
std::vector<double> naive_dft(std::vector<double> values, const Shape& shape, int sign) {
  std::int64_t stride = element_count(shape);
  for (const std::int64_t size : shape) {
    stride /= size;
    std::vector<double> sums(values.size());
    for (std::int64_t i = 0; i < std::ssize(values) / 2; ++i) {
      const std::int64_t k = i / stride % size;
      for (std::int64_t n = 0; n < size; ++n) {
        const double angle = sign * 2 * std::numbers::pi * (k * n % size) / size;
        const double* term = &values[2 * (i + (n - k) * stride)];
        sums[2 * i] += term[0] * std::cos(angle) - term[1] * std::sin(angle);
        sums[2 * i + 1] += term[0] * std::sin(angle) + term[1] * std::cos(angle);
      }
    }
    values = sums;
  }
  return values;
}

TEST_P(Transform, MatchesTheDefinitionForAnySize) {
  const std::vector<FftSpec> specs = {{{1}, 3},        {{2}, 1},        {{7}, 4001},      {{31}, 2},
                                      {{37}, 5},       {{360}, 3},      {{545}, 2},       {{1024}, 1},
                                      {{1009}, 1},     {{9, 35}, 3},    {{41, 11}, 40},   {{1, 13}, 2},
                                      {{5, 3, 17}, 2}, {{6, 1, 43}, 1}, {{16, 20, 27}, 3}};
  for (const FftSpec& spec : specs) {
    const auto fft = stream->make_fft(spec);
    const std::vector<float> input = noise(2 * spec.batch * element_count(spec.shape), 4);
    for (const int sign : {-1, 1}) {
      const Buffer data = upload(input);
      sign < 0 ? fft->forward(data.data()) : fft->inverse(data.data());
      const std::vector<float> actual = download<float>(data);
      EXPECT_LT(relative_l2(std::vector<double>(actual.begin(), actual.end()),
                            naive_dft({input.begin(), input.end()}, spec.shape, sign)),
                2e-6)
          << ::testing::PrintToString(spec.shape) << ", sign " << sign;
    }
  }
}

TEST(CpuTransform, RefusesImpossibleShapes) {
  Bench bench("cpu");
  for (const FftSpec& spec : std::vector<FftSpec>{{{}, 1}, {{2, 2, 2, 2}, 1}, {{4, 0}, 1}, {{4}, 0}}) {
    EXPECT_THAT(error_of([&] { bench.stream->make_fft(spec); }, Status::failure),
                ::testing::HasSubstr("one to three sizes"));
  }
}

}  // namespace
}  // namespace kiln::test
