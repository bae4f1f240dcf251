// Atomics, loads with cache hints, and textures.
#include <cmath>
#include <numeric>
#include <random>

#include "engine/kernels/bench.hpp"

namespace kiln::test {
namespace {

using ::testing::HasSubstr;

class Memory : public OnEachDevice {};
KILN_ON_EACH_DEVICE(Memory);

TEST_P(Memory, AtomicsReturnTheOldValue) {
  expect_checks_hold(R"(
__device__ int i = 5;
__device__ unsigned u = 2;
__device__ unsigned short narrow = 9;
__device__ long long wide = -1;
__device__ uint64_t bits = 0xf0;
__device__ float f = 1.5f;
__device__ double d = 1;
__device__ float4 vector = {1, 2, 3, 4};
__device__ void checks(Log log) {
  CHECK(atomicSub(&i, 7) == 5 && atomicMax(&i, -3) == -2 && atomicMin(&i, -3) == -2 && atomicExch(&i, 8) == -3);
  CHECK(atomicCAS(&i, 7, 1) == 8 && atomicCAS(&i, 8, 1) == 8 && atomicAdd_block(&i, 1) == 1 && atomicOr_system(&i, 0) == 2);
  CHECK(atomicInc(&u, 3) == 2 && atomicInc(&u, 3) == 3 && atomicDec(&u, 6) == 0 && atomicDec(&u, 4) == 6);
  CHECK(atomicMax(&u, 0x80000000) == 4 && atomicMin(&u, 1) == 0x80000000);
  CHECK(atomicCAS(&narrow, (unsigned short)9, (unsigned short)3) == 9 && atomicMax(&wide, 1LL << 40) == -1);
  CHECK(atomicAnd(&bits, 0x3cull) == 0xf0 && atomicXor(&bits, 1ull << 50) == 0x30 && atomicAdd(&bits, 1) == (1ull << 50 | 0x30));
  CHECK(atomicAdd(&f, 1) == 1.5f && atomicExch(&f, -1.f) == 2.5f && atomicAdd(&d, 0x1p-50) == 1);
  __threadfence_block(), __threadfence(), __threadfence_system();
  CHECK(__ldcg(&d) == 1 + 0x1p-50 && __ldcv(&narrow) == 3 && __ldcg(&wide) == 1LL << 40);
  CHECK(__ldg(&vector).w == 4 && __ldca(&vector).z == 3 && __ldcs(&vector.y) == 2 && __ldlu(&vector).x == 1);
  __stcs(&f, 6.f), __stwt(&i, 7), __stcg(&u, 8u), __stwb(&d, 9.0);
  CHECK(f == 6 && i == 7 && u == 8 && d == 9);
})");
}

TEST_P(Memory, AtomicsLoseNothingBetweenBlocks) {
  const auto probe = load(R"(
extern "C" __global__ void probe(int* next, int* taken, float* single, double* twice, long long* most) {
  const int ticket = atomicAdd(next, 1);
  taken[ticket] = ticket;
  atomicAdd(single, 1.f);
  atomicAdd(twice, 0.5);
  atomicMax(most, 1LL * ticket << 32);
})");
  constexpr int count = 2001 * 99;
  const Buffer next = upload<int>({0}), taken = filled(count * sizeof(int));
  const Buffer single = upload<float>({0}), twice = upload<double>({0}), most = upload<long long>({-1});
  launch(*probe, {{2001, 1, 1}, {99, 1, 1}}, {next, taken, single, twice, most});

  std::vector<int> tickets(count);
  std::iota(tickets.begin(), tickets.end(), 0);
  EXPECT_TRUE(download<int>(taken) == tickets);
  EXPECT_EQ(download<float>(single)[0], count);
  EXPECT_EQ(download<double>(twice)[0], count / 2.0);
  EXPECT_EQ(download<long long>(most)[0], (count - 1LL) << 32);
}

// Small whole numbers, so that weights of 8 bits give results that even a half holds exactly.
struct Image {
  static constexpr int width = 13, height = 7, pitch_bytes = 224;

  static int texel(int x, int y, int channel) {
    return x < 0 || x >= width || y < 0 || y >= height ? 0 : (3 * x + 5 * y + x * y + 2 * channel) % 8;
  }

  static double sample(double x, double y, int channel, bool linear) {
    const auto whole = [](double at) { return static_cast<int>(std::floor(at)); };
    if (!linear) return texel(whole(x), whole(y), channel);
    const double u = std::round((x - 0.5) * 256) / 256, v = std::round((y - 0.5) * 256) / 256;
    const auto row = [&](int j) {
      return std::lerp(texel(whole(u), j, channel), texel(whole(u) + 1, j, channel), u - whole(u));
    };
    return std::lerp(row(whole(v)), row(whole(v) + 1), v - whole(v));
  }

  /// The padding of each row is NaN.
  static std::vector<std::uint8_t> bytes(DType dtype, int channels) {
    constexpr std::array<std::uint16_t, 8> halves = {0,      0x3c00, 0x4000, 0x4200,
                                                     0x4400, 0x4500, 0x4600, 0x4700};
    std::vector<std::uint8_t> content(std::size_t{pitch_bytes} * height, 0xff);
    for (std::size_t y = 0; y < height; ++y) {
      for (int i = 0; i < width * channels; ++i) {
        const int value = texel(i / channels, static_cast<int>(y), i % channels);
        const auto single = static_cast<float>(value);
        const void* source = dtype == DType::float16 ? static_cast<const void*>(&halves.at(value)) : &single;
        std::memcpy(&content[y * pitch_bytes + i * size_of(dtype)], source, size_of(dtype));
      }
    }
    return content;
  }
};

TEST_P(Memory, TexturesInterpolateWithEightBitWeightsAndAZeroBorder) {
  const auto probe = load(R"(
extern "C" __global__ void probe(cudaTextureObject_t texture, int channels, const float2* at, float4* out) {
  const auto [x, y] = at[blockIdx.x];
  if (channels == 1) out[blockIdx.x].x = tex2D<float>(texture, x, y);
  if (channels == 2) *reinterpret_cast<float2*>(out + blockIdx.x) = tex2D<float2>(texture, x, y);
  if (channels == 4) out[blockIdx.x] = tex2D<float4>(texture, x, y);
})");
  // Along a row or a column the result is exact. The points lie to either side of a step of the weight.
  std::vector<std::array<float, 2>> points = {{-1e9F, 2.5F}, {3.5F, 1e9F}};
  std::mt19937 random(3);
  const auto anywhere = [&](int size) {
    const int step = static_cast<int>(random() % ((size + 4UL) * 256)) - 512;
    return (step + (random() % 2 == 0 ? 0.25F : 0.75F)) / 256;
  };
  for (int i = 0; i < 300; ++i) {
    points.push_back({anywhere(Image::width), i % Image::height + 0.5F});
    points.push_back({i % Image::width + 0.5F, anywhere(Image::height)});
  }
  const std::size_t exact_points = points.size();
  for (int i = 0; i < 300; ++i) points.push_back({anywhere(Image::width), anywhere(Image::height)});
  // Elsewhere a GPU may also round the products of the weights, each by half a step.
  constexpr double product_error = 4 * 7 / 512.0;

  for (const DType dtype : {DType::float32, DType::float16}) {
    for (const int channels : {1, 2, 4}) {
      for (const bool linear : {true, false}) {
        const Buffer image = upload(Image::bytes(dtype, channels));
        const auto texture = device->make_texture(
            {image.data(), dtype, channels, Image::width, Image::height, Image::pitch_bytes, linear});
        const Buffer out = filled(points.size() * 4 * sizeof(float));
        launch(*probe, {{std::ssize(points), 1, 1}}, {*texture, channels, upload(points), out});
        const auto actual = download<std::array<float, 4>>(out);
        for (std::size_t i = 0; i < points.size() * channels; ++i) {
          const auto [x, y] = points[i / channels];
          const bool exact = i / channels < exact_points || !linear || GetParam() == "cpu";
          ASSERT_NEAR(actual[i / channels][i % channels], Image::sample(x, y, i % channels, linear),
                      exact ? 1e-6 : product_error)
              << name_of(dtype) << " x " << channels << (linear ? ", linear" : "") << " at " << x << ", "
              << y;
        }
      }
    }
  }
}

TEST(CpuTexture, RefusesWhatAGpuWould) {
  Bench bench("cpu");
  const Buffer memory = bench.filled(4096);
  const auto error_with = [&](const std::function<void(TextureSpec&)>& change) {
    TextureSpec spec = {memory.data(), DType::float32, 1, 16, 4, 64};
    change(spec);
    return error_of([&] { bench.device->make_texture(spec); }, Status::failure);
  };
  EXPECT_THAT(error_with([&](auto& spec) { spec.data = memory.as<char>() + 256; }),
              HasSubstr("aligned to 512"));
  EXPECT_THAT(error_with([](auto& spec) { spec.pitch_bytes = 80; }), HasSubstr("multiple of 32"));
  EXPECT_THAT(error_with([](auto& spec) { spec.channels = 2; }), HasSubstr("from 128"));
  EXPECT_THAT(error_with([](auto& spec) { spec.channels = 3; }), HasSubstr("1, 2 or 4 channels"));
  EXPECT_THAT(error_with([](auto& spec) { spec.height = 65001; }), HasSubstr("65536 x 65000"));
  EXPECT_THAT(error_with([](auto& spec) { spec.width = 0; }), HasSubstr("from 1 x 1"));
  EXPECT_THAT(error_with([](auto& spec) { spec.dtype = DType::int32; }), HasSubstr("not int32"));
}

TEST_P(Memory, LargeCopiesAndFillsCoverExactlyTheirBytes) {
  constexpr std::size_t bytes = (std::size_t{9} << 20) + 7;
  std::string expected(bytes + 2, '\x11');
  const Buffer from = filled(bytes, 0x22), to = filled(bytes + 2, 0x11);
  stream->upload(from.as<char>() + bytes - 3, "end", 3);
  stream->copy(to.as<char>() + 1, from.data(), bytes);
  expected.replace(1, bytes, std::string(bytes - 3, '\x22') + "end");
  EXPECT_EQ(std::memcmp(download<char>(to).data(), expected.data(), expected.size()), 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(filled(1).data()) % 512, 0U);
}

}  // namespace
}  // namespace kiln::test
