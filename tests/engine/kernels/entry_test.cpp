// From source to a launch: macros, signatures, indices, and the host compiler.
#include <fstream>
#include <numeric>

#include "engine/jit/workshop.hpp"
#include "engine/kernels/bench.hpp"
#include "jit/host_source.hpp"
#include "jit/process.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Entry : public OnEachDevice {};
KILN_ON_EACH_DEVICE(Entry);

constexpr const char* store_value = "extern \"C\" __global__ void probe(int* out) { *out = VALUE; }";

TEST_P(Entry, EveryThreadRunsOnceWithItsOwnIndices) {
  const auto probe = load(R"(
extern "C" __global__ void probe(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[i] += i + gridDim.z;
})");
  for (const LaunchShape& shape :
       {LaunchShape{{7, 11, 13}, {5, 3, 2}}, LaunchShape{{1, 1, 1}, {1, 1, 1}},
        LaunchShape{{3, 1, 2}, {1023, 1, 1}}, LaunchShape{{1, 500, 1}, {1, 1, 64}}}) {
    const auto [grid, block, shared_bytes] = shape;
    std::vector<int> expected(grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2] + 1);
    std::iota(expected.begin(), expected.end() - 1, grid[2]);
    const Buffer out = filled(expected.size() * sizeof(int), 0);
    launch(*probe, shape, {out});
    EXPECT_TRUE(download<int>(out) == expected);
  }
}

TEST_P(Entry, ArgumentsOfEveryKindArrive) {
  const std::string source = R"(
enum class Mode : short { first, second };
struct Record { int a; double b; };
extern "C" __global__ void __launch_bounds__(32, 2)
probe(double* __restrict__ out, bool flag, Mode mode, const long long big, float single, double twice,
      const __grid_constant__ Record record, float2 pair) {
  single += threadIdx.x;
  const double all[] = {1.0 * flag, 1.0 * int(mode), 1.0 * big, single, twice, 1.0 * record.a, record.b, pair.y};
  out[threadIdx.x] = all[threadIdx.x];
})";
  struct Record {
    int a;
    double b;
  };
  const Buffer out = filled(8 * sizeof(double));
  launch(*load(source), {{1, 1, 1}, {8, 1, 1}},
         {out, true, short{1}, 1LL << 40, 0.5F, 0.1, Record{-7, 2.5}, std::array{3.F, 4.F}});
  EXPECT_THAT(download<double>(out), ElementsAre(1, 1, 0x1p40, 3.5, 0.1, -7, 2.5, 4));

  if (!has_nvrtc()) return;
  const std::vector<std::uint32_t> words = {8, 32, 5, 9, 33, 18, 34, 67, 35};
  const std::string table(reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]);
  EXPECT_NE(compile(source, sm_90)->cubin.find(table), std::string::npos);
}

TEST_P(Entry, ShortMacroNamesDisturbNoHeader) {
  Value::Map macros;
  for (char letter = 'A'; letter <= 'Z'; ++letter) macros.emplace_back(std::string(1, letter), letter - 'A');
  // An include under a condition is read after the macros.
  const auto probe = load(R"(
#if N
#include <kiln/device/half.cuh>
#endif
extern "C" __global__ void probe(float* out) { *out = float(kiln::Half(T + N)); })",
                          macros);
  const Buffer out = filled(sizeof(float));
  launch(*probe, {}, {out});
  EXPECT_EQ(download<float>(out)[0], 32);
}

TEST_P(Entry, VariantsOfOneKernelStayApart) {
  std::vector<std::shared_ptr<const Binary>> binaries;
  for (const int value : {0, 1})
    binaries.push_back(compile(store_value, device->target(), {{"VALUE", value}}));
  const auto kept = device->load(*binaries[0], "probe");
  const Buffer out = filled(sizeof(int));
  for (int i = 1; i < 20; ++i) {
    launch(*device->load(*binaries[i % 2], "probe"), {}, {out});
    EXPECT_EQ(download<int>(out)[0], i % 2);
  }
}

TEST_P(Entry, MistakesAreCompileErrorsAtTheAuthorsLine) {
  const auto log_of = [&](const std::string& source) {
    return error_of([&] { compile(source, device->target()); }, Status::compile);
  };
  const std::string kernel = "extern \"C\" __global__ void probe() {";
  EXPECT_THAT(log_of("\n#if MISSPELT\n#endif\n" + kernel + "}"), HasSubstr(".cu:2"));
  EXPECT_THAT(log_of(kernel + "\nextern __shared__\nint tile[];\ntile[0] = unknown;\n}"),
              AllOf(HasSubstr(".cu:4"), HasSubstr("unknown"), Not(HasSubstr("/include/"))));
  EXPECT_THAT(log_of("__device__ void absent();\n" + kernel + "absent(); }"), HasSubstr("absent"));
}

TEST(Prelude, AgreesWithTheToolkitsHeaders) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  const auto binary = Bench("cpu").compile(R"(
#include <cuda/std/cmath>
#include <cuda/std/cstdint>
#include <cuda_fp16.h>
#include <curand_kernel.h>
extern "C" __global__ void probe(float* out, int64_t n) { *out = n < INT_MAX ? INFINITY : FLT_MAX; })",
                                           sm_90);
  EXPECT_THAT(binary->cubin, HasSubstr("kiln_signature"));
}

TEST(HostSource, LeavesAllElseAsItWas) {
  for (const std::string text :
       {"// extern __shared__ int a[];\n/* __CUDA_ARCH__ */ int n = 1'000; char q = '\"';",
        "auto s = R\"x(\" extern __shared__ int a[]; )\" )x\";",
        "extern int a[]; __shared__ int b[4];\n#error don't\n",
        "#if defined(__CUDA_ARCH__) || defined __CUDA_ARCH__\n#ifdef __CUDA_ARCH__",
        "extern __shared__ int a[", "__shared__", "\"open\\", "/* open", "R\"", ""}) {
    EXPECT_EQ(to_host_source(text), text);
  }
}

TEST(HostCompiler, SaysHowToGetOne) {
  const TempFolder empty;
  const ScopedVariable path("PATH", empty.path().string());
  const auto trouble_with = [](const std::optional<std::string>& choice) {
    const ScopedVariable chosen("KILN_CXX", choice);
    return error_of([] { make_host_compiler()->describe(); }, Status::failure);
  };
  EXPECT_THAT(trouble_with(std::nullopt), AllOf(HasSubstr("needs a C++ compiler"), HasSubstr("KILN_CXX")));
  EXPECT_THAT(trouble_with("g++ -O0"), HasSubstr("KILN_CXX is 'g++ -O0', which is not a program"));
}

TEST(HostCompiler, IsIdentifiedWithoutRunningIt) {
  const TempFolder folder;
  const auto identity_of = [&](const fs::path& program) {
    fs::permissions(program, fs::perms::owner_all);
    const ScopedVariable chosen("KILN_CXX", program.string());
    return make_host_compiler()->identity({}, {});
  };
  const fs::path first = folder.write("a/cxx", "no program"), moved = folder.write("b/cxx", "no program");
  fs::last_write_time(moved, fs::last_write_time(first));
  EXPECT_EQ(identity_of(first), identity_of(moved));
  std::ofstream(moved, std::ios::app) << " either";
  EXPECT_NE(identity_of(first), identity_of(moved));
}

TEST(HostCompiler, WorksWithEachThatIsInstalledAndLeavesNoFiles) {
  for (const std::string name : {"g++", "clang++"}) {
    if (!find_program(name)) continue;
    const ScopedVariable chosen("KILN_CXX", name);
    Bench bench("cpu");
    const TempFolder outer;
    const fs::path scratch = outer / "with $(space) 'and' quotes";
    fs::create_directory(scratch);
    const ScopedVariable temporary("TMPDIR", scratch.string());
    const Buffer out = bench.filled(sizeof(int));
    bench.launch(*bench.load(store_value, {{"VALUE", 6}}), {}, {out});
    EXPECT_EQ(bench.download<int>(out)[0], 6) << name;
    EXPECT_TRUE(fs::is_empty(scratch)) << name;
  }
}

TEST(CpuFunction, RefusesCodeThatIsNotAKernel) {
  const Bench bench("cpu");
  EXPECT_THAT(error_of(
                  [&] {
                    bench.device->load({"ptx", "cubin", ""}, "probe");
                  },
                  Status::failure),
              HasSubstr("not compiled for the CPU"));
  EXPECT_THAT(error_of(
                  [&] {
                    bench.device->load({"", "", "text"}, "probe");
                  },
                  Status::failure),
              HasSubstr("cannot load kernel probe"));
}

}  // namespace
}  // namespace kiln::test
