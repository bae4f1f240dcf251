#include "core/files.hpp"
#include "workshop.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

bool nvrtc_is_open() { return read_file("/proc/self/maps").find("libnvrtc") != std::string::npos; }

struct NvrtcTest : Workshop {
  void SetUp() override {
    if (const auto trouble = nvrtc_trouble()) GTEST_SKIP() << *trouble;
  }
};

TEST_F(NvrtcTest, MakesPtxAndCubinForEachTarget) {
  for (const Target& target : {sm_80, sm_90, Target{Target::Backend::cuda, 90, true}}) {
    const CompileRequest request = kernel("", "1", target);
    EXPECT_TRUE(compiles(request));
    const auto binary = make_jit().get(request);
    EXPECT_THAT(binary->ptx, AllOf(HasSubstr(".target " + target.to_string() + "\n"),
                                   HasSubstr(".entry fill"), HasSubstr("kiln_signature"), HasSubstr(".loc")));
    EXPECT_THAT(binary->cubin, AllOf(StartsWith("\177ELF"), HasSubstr("kiln_signature")));
    EXPECT_EQ(binary->cubin.find(folder.path().string()), std::string::npos);
  }
}

TEST_F(NvrtcTest, MakesOnlyPtxForAGpuNewerThanItself) {
  const auto binary = make_jit().get(kernel("", "1", {Target::Backend::cuda, 990}));
  EXPECT_THAT(binary->ptx, HasSubstr(".entry fill"));
  EXPECT_THAT(binary->cubin, IsEmpty());
}

TEST_F(NvrtcTest, RefusesTargetsThatItCannotServe) {
  for (const Target& target : {Target{Target::Backend::cuda, 30}, Target{Target::Backend::cuda, 990, true}}) {
    EXPECT_THAT(error_of([&] { make_jit().get(kernel("", "1", target)); }),
                AllOf(HasSubstr("cannot compile for " + target.to_string()), HasSubstr("sm_80")));
  }
}

TEST_F(NvrtcTest, RejectsTooMuchStaticSharedMemory) {
  CompileRequest request = kernel(
      "__device__ float spread(float* out) {\n"
      "  __shared__ float tile[KIB * 256];\n"
      "  tile[threadIdx.x] = out[threadIdx.x];\n"
      "  __syncthreads();\n"
      "  return tile[blockIdx.x];\n"
      "}\n",
      "spread(out)", sm_90);
  request.macros = {{"KIB", 48}};
  EXPECT_TRUE(compiles(request));
  request.macros = {{"KIB", 52}};
  EXPECT_THAT(compile_error(request), AllOf(HasSubstr("KIB=52"), HasSubstr("shared")));
}

TEST_F(NvrtcTest, ToolkitHeadersAreReadBeforeTheMacros) {
  folder.write("plugin/draw.cuh", "#ifndef DRAW\n#define DRAW\n#include <curand_kernel.h>\n#endif\n");
  CompileRequest request =
      kernel("#include \"cuda_fp16.h\"\n#include \"draw.cuh\"\n",
             "__half2float(__float2half(N + T)) + sizeof(curandStatePhilox4_32_10)", sm_90);
  request.macros = {{"N", 16}, {"T", 16}};
  EXPECT_TRUE(compiles(request));
  EXPECT_FALSE(compiles(request));
}

TEST_F(NvrtcTest, ToolkitHeadersMayIncludeTheirNeighboursAndTestUndefinedMacros) {
  EXPECT_TRUE(
      compiles(kernel("#include <mma.h>\n#include <cub/block/block_reduce.cuh>\n", "INFINITY", sm_90)));
  const CompileRequest request = kernel("#include <mma.h>\n#if UNDEFINED\n#endif\n", "1", sm_90);
  EXPECT_THAT(compile_error(request), HasSubstr("fill.cu:2:"));
}

TEST_F(NvrtcTest, RejectsAnEntryThatTheDriverWouldNotFind) {
  CompileRequest request = kernel("__global__ void mangled() {}\n", "1", sm_90);
  request.entry = "mangled";
  EXPECT_THAT(compile_error(request), HasSubstr("mangled must be an extern \"C\" __global__ function"));
}

TEST_F(NvrtcTest, ToolkitHeadersUnderAConditionStayThere) {
  folder.write("plugin/optional.cuh", "#include <absent_library.h>\n");
  CompileRequest request = kernel(
      "#if USE\n#include \"optional.cuh\"\n#else\n#include <cuda_fp16.h>\n#endif\n", "sizeof(__half)", sm_90);
  request.macros = {{"USE", false}};
  EXPECT_TRUE(compiles(request));
}

TEST_F(NvrtcTest, ADamagedMemoIsMadeAgain) {
  const CompileRequest request = kernel("", "1", sm_90);
  EXPECT_TRUE(compiles(request));
  const fs::path memo = fs::directory_iterator(cache / "compilers")->path();
  fs::resize_file(memo, 20);
  EXPECT_FALSE(compiles(request));
  EXPECT_GT(fs::file_size(memo), 20);
}

TEST_F(NvrtcTest, BelievesTheStoredSampleOfAMemo) {
  const CompileRequest request = kernel("", "1", {Target::Backend::cuda, 30});
  const auto refusal = [&] { return error_of([&] { make_jit().get(request); }); };
  refusal();
  fs::copy_file("tests/stored/cache/1/compilers/sample.nvrtc",
                fs::directory_iterator(cache / "compilers")->path(), fs::copy_options::overwrite_existing);
  EXPECT_EQ(refusal(), "NVRTC 12.0.76 cannot compile for sm_30; it knows sm_50, sm_90");
}

TEST_F(NvrtcTest, SaysWhereItWasSoughtInVain) {
  const ScopedVariable choice("KILN_NVRTC", folder / "absent.so");
  EXPECT_THAT(error_of([&] { make_jit().get(kernel("", "1", sm_90)); }, Status::failure),
              AllOf(HasSubstr("KILN_NVRTC"), HasSubstr("absent.so")));
}

// The check needs a process that has never opened NVRTC. A death test of this style starts one, which runs
// the test's body again, so the parent hands down its folder and the child skips the first compile.
TEST(NvrtcDeathTest, AWarmRunDoesNotOpenIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::optional<TempFolder> own;
  if (!environment("KILN_TEST_WARM_FOLDER")) own.emplace();
  const fs::path folder = own ? own->path() : fs::path(environment("KILN_TEST_WARM_FOLDER").value_or(""));
  const CompileRequest request{"demo.idle", folder / "idle.cu", folder, "idle", {}, "", sm_90};
  if (own) {
    if (const auto trouble = nvrtc_trouble()) GTEST_SKIP() << *trouble;
    own->write("idle.cu", "#include <cuda_fp16.h>\nextern \"C\" __global__ void idle() {}\n");
    Jit(folder / "cache", {}).get(request);
    ASSERT_TRUE(nvrtc_is_open());
  }
  const ScopedVariable handed_down("KILN_TEST_WARM_FOLDER", folder);
  const auto warm_run = [&] {
    Jit(folder / "cache", {}).get(request);
    std::_Exit(nvrtc_is_open() ? 1 : 0);
  };
  EXPECT_EXIT(warm_run(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kiln::test
