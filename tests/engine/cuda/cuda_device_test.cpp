// These need a GPU, and skip without one.
#include "device/cuda/cuda_device.hpp"

#include <cmath>
#include <complex>
#include <ctime>
#include <numbers>
#include <thread>

#include "jit/jit.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* scale_source = R"(
struct Line { float slope, offset; };
extern "C" __global__ void run(float* values, int count, double gain, Line line) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = gain * (line.slope * values[i] + line.offset);
})";

struct Cuda : ::testing::Test {
  void SetUp() override {
    auto [opened, reason] = open_device("auto");
    if (!opened->target().is_cuda()) GTEST_SKIP() << reason;
    device = std::move(opened);
    stream = device->make_stream();
  }

  Binary compile(const std::string& source) {
    return *Jit({}, {}).get(
        {"test", folder.write("test.cu", source), folder.path(), "run", {}, "", device->target()});
  }
  std::unique_ptr<Function> load(const std::string& source) { return device->load(compile(source), "run"); }

  template <class T>
  Buffer upload(const std::vector<T>& values) {
    Buffer buffer = device->allocate(values.size() * sizeof(T));
    stream->upload(buffer.data(), values.data(), buffer.bytes());
    return buffer;
  }
  template <class T>
  std::vector<T> download(const Buffer& buffer) {
    std::vector<T> values(buffer.bytes() / sizeof(T));
    stream->download(values.data(), buffer.data(), buffer.bytes());
    stream->synchronize();
    return values;
  }

  std::vector<float> scaled_by(const Function& function) {
    const Buffer values = upload<float>({1, 2, 3, 4});
    stream->launch(function, {.grid = {2, 1, 1}, .block = {2, 1, 1}},
                   std::vector<Argument>{values, 3, 0.5, std::array{4.0F, 2.0F}});
    return download<float>(values);
  }

  TempFolder folder;
  std::unique_ptr<Device> device;
  std::unique_ptr<Stream> stream;
};

TEST_F(Cuda, PassesEveryKindOfArgumentFromCubinAndFromPtx) {
  Binary binary = compile(scale_source);
  const auto function = device->load(binary, "run");
  EXPECT_THAT(scaled_by(*function), ElementsAre(3, 5, 7, 4));
  EXPECT_GT(function->usage().registers, 0);
  binary.cubin.clear();
  EXPECT_THAT(scaled_by(*device->load(binary, "run")), ElementsAre(3, 5, 7, 4));
}

TEST_F(Cuda, WorksFromAThreadThatDidNotOpenIt) {
  const Binary binary = compile(scale_source);
  std::jthread([&] { EXPECT_THAT(scaled_by(*device->load(binary, "run")), ElementsAre(3, 5, 7, 4)); }).join();
}

TEST_F(Cuda, NamesBothVersionsWhenAModuleWillNotLoad) {
  const Binary future{"// Cuda compilation tools, release 99.1, V99.1.1\n.version 99.1\n.target sm_80\n", "",
                      ""};
  EXPECT_THAT(error_of([&] { device->load(future, "run"); }, Status::failure),
              AllOf(HasSubstr("the driver, for CUDA"), HasSubstr("NVRTC 99.1")));
}

TEST_F(Cuda, FillsCopiesAndTimesThroughAlignedMemory) {
  const Buffer first = device->allocate(1001);
  const Buffer second = device->allocate(1001);
  const Buffer pinned = device->allocate_pinned(1001);
  for (const Buffer& buffer : {first, second, pinned, device->allocate_pinned(3), device->allocate(3)}) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 512, 0);
  }
  for (const std::uint8_t byte : {7, 9}) {
    stream->clear_marks();
    const auto start = stream->mark();
    stream->fill(first.data(), byte, first.bytes());
    stream->copy(second.data(), first.data(), first.bytes());
    stream->download(pinned.data(), second.data(), second.bytes());
    const auto end = stream->mark();
    stream->synchronize();
    EXPECT_THAT(std::vector(pinned.as<std::uint8_t>(), pinned.as<std::uint8_t>() + 1001), Each(byte));
    EXPECT_GT(stream->seconds_between(start, end), 0);
  }
}

TEST_F(Cuda, SleepsUntilItsWorkIsDone) {
  const auto function = load(R"(
extern "C" __global__ void run(int* out, int value) {
  for (const long long start = clock64(); clock64() - start < 200000000;) {}
  *out = value;
})");
  const Buffer value = device->allocate(sizeof(int));
  const Buffer pinned = device->allocate_pinned(sizeof(int));
  const auto busy_seconds = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
  };
  for (const int expected : {7, 9}) {
    const auto start = stream->mark();
    stream->launch(*function, {}, std::vector<Argument>{value, expected});
    stream->download(pinned.data(), value.data(), value.bytes());
    const auto end = stream->mark();
    const double before = busy_seconds();
    stream->sleep_until_done();
    const double busy = busy_seconds() - before;
    EXPECT_EQ(*pinned.as<int>(), expected);
    EXPECT_LT(busy, stream->seconds_between(start, end) / 2) << "it spins";
  }
}

TEST_F(Cuda, SurvivesAnAllocationBeyondItsMemory) {
  error_of([&] { device->allocate(device->free_bytes() * 4); }, Status::out_of_memory);
  EXPECT_THAT(download<int>(upload<int>({5})), ElementsAre(5));
}

TEST_F(Cuda, GivesMoreDynamicSharedMemoryThanTheDefault) {
  const auto function = load(R"(extern "C" __global__ void run(int* out, int last) {
    extern __shared__ int cells[];
    cells[last - threadIdx.x] = threadIdx.x + 10;
    __syncthreads();
    out[threadIdx.x] = cells[last - 1 + threadIdx.x];
  })");
  for (const int bytes : {1024, 60000, 2048}) {
    const Buffer out = upload<int>({0, 0});
    stream->launch(*function, {.block = {2, 1, 1}, .shared_bytes = bytes},
                   std::vector<Argument>{out, bytes / 4 - 1});
    EXPECT_THAT(download<int>(out), ElementsAre(11, 10));
  }
}

TEST_F(Cuda, TexturesInterpolateAndAreZeroOutside) {
  const auto function = load(R"(extern "C" __global__ void run(float* out, cudaTextureObject_t texture) {
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x - 0.75f, 1.5f);
  })");
  // Rows of three texels, eight apart; the padding must never be read.
  const Buffer texels = upload<float>({9, 9, 9, 9, 9, 9, 9, 9, 4, 8, 16, 9, 9, 9, 9, 9});
  const auto sample = [&](bool linear) {
    const auto texture = device->make_texture(
        {.data = texels.data(), .width = 3, .height = 2, .pitch_bytes = 32, .linear = linear});
    const Buffer out = upload(std::vector<float>(6, -1));
    stream->launch(*function, {.block = {6, 1, 1}}, std::vector<Argument>{out, *texture});
    return download<float>(out);
  };
  EXPECT_THAT(sample(false), ElementsAre(0, 4, 8, 16, 0, 0));
  EXPECT_THAT(sample(true), ElementsAre(0, 3, 7, 14, 4, 0));
}

TEST_F(Cuda, FftMatchesTheDefinitionWithinItsDeclaredWorkspace) {
  for (const int size : {64, 131, 545}) {
    const FftSpec spec{{size}, 3};
    const std::vector<float> input = noise(2 * spec.batch * size, 1);
    std::vector<double> expected;
    for (int k = 0; k < spec.batch * size; ++k) {
      std::complex<double> sum;
      for (int j = 0; j < size; ++j) {
        const int at = 2 * (k / size * size + j);
        sum += std::complex<double>(input[at], input[at + 1]) *
               std::polar(1.0, -2 * std::numbers::pi * j * k / size);
      }
      expected.insert(expected.end(), {sum.real(), sum.imag()});
    }
    const Buffer data = upload(input);
    const auto widened = [&](double scale) {
      std::vector<double> values;
      for (const float value : download<float>(data)) values.push_back(value * scale);
      return values;
    };
    device->set_memory_limit(data.bytes() + spec.workspace_bytes());
    const auto fft = stream->make_fft(spec);
    device->set_memory_limit(SIZE_MAX);
    fft->forward(data.data());
    EXPECT_LT(relative_l2(widened(1), expected), 1e-5) << size;
    fft->inverse(data.data());
    EXPECT_LT(relative_l2(widened(1.0 / size), std::vector<double>(input.begin(), input.end())), 1e-5)
        << size;
  }
}

TEST_F(Cuda, LargeFftsKeepWithinTheirDeclaredWorkspace) {
  for (const Shape& shape : std::vector<Shape>{{4096},
                                               {65536},
                                               {131072},
                                               {53760},
                                               {4099},
                                               {65537},
                                               {90, 98},
                                               {2560, 2560},
                                               {2240, 3600},
                                               {4096, 8192},
                                               {1021, 1031},
                                               {120, 126, 128}}) {
    for (const std::int64_t batch : {1, 7}) {
      const FftSpec spec{shape, batch};
      device->set_memory_limit(spec.workspace_bytes());
      EXPECT_NO_THROW(stream->make_fft(spec)) << testing::PrintToString(shape) << " x " << batch;
    }
  }
  device->set_memory_limit(SIZE_MAX);
}

TEST_F(Cuda, FftTakesDataAtAnyElementOfABuffer) {
  constexpr int size = 4096;
  std::vector<std::complex<float>> impulse(size + 1);
  impulse[1] = 1;
  const Buffer data = upload(impulse);
  const auto fft = stream->make_fft({{size}, 1});
  fft->forward(data.as<std::complex<float>>() + 1);
  const auto spectrum = download<std::complex<float>>(data);
  EXPECT_EQ(spectrum[0], 0.0F);
  EXPECT_EQ(std::ranges::count(spectrum, std::complex<float>(1)), size);
}

TEST_F(Cuda, IsDescribedForTheDoctor) {
  EXPECT_THAT(describe_cuda(),
              Contains(StartsWith("cuda:0: " + device->name() + ", " + device->target().to_string())));
}

using CudaDeathTest = Cuda;

// In a process of its own, which the fault spoils.
TEST_F(CudaDeathTest, AFaultingKernelIsADeviceFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault = [&](void (Stream::*wait)()) {
    const auto function = load("extern \"C\" __global__ void run(int* out) { *out = 1; }");
    std::filesystem::remove_all(folder.path());
    try {
      stream->launch(*function, {}, std::vector<Argument>{nullptr});
      std::invoke(wait, *stream);
    } catch (const Error& error) {
      std::_Exit(error.status() == Status::device_fault ? 0 : 1);
    }
  };
  EXPECT_EXIT(fault(&Stream::synchronize), ::testing::ExitedWithCode(0), "");
  EXPECT_EXIT(fault(&Stream::sleep_until_done), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kiln::test
