#include "author/resources.hpp"
#include "core/files.hpp"
#include "engine/author/author_cli.hpp"

namespace kiln::test::dump {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Dump : public AuthorCli {
 protected:
  Dump() {
    folder.write("k.cu", R"(extern "C" __global__ void shuffle(int* out) {
  __shared__ int tile[SIZE];
  int table[64];
  for (int i = 0; i < 64; ++i) table[i] = out[i] * i;
  tile[threadIdx.x] = table[out[0] & 63];
  out[threadIdx.x] = tile[out[1]];
})");
    folder.write("plugin.yaml", R"(name: p
ops:
  shuffle:
    outputs: {out: {dtype: int32, shape: [128]}}
    kernel: {source: k.cu, entry: shuffle, args: [out], macros: {SIZE: {values: [128, 12000]}},
             block: [128], grid: [1], shared_bytes: 1000}
  halve: {inputs: {x: {}}, outputs: {y: {like: x}}, element: x / 2}
)");
    folder.write("run.yaml", "steps: [{op: p.shuffle}, {op: p.halve}, {op: io.write, path: out.npy}]");
    environment["KILN_PLUGIN_PATH"] = ".";
  }

  [[nodiscard]] Outcome dump(const std::string& arch, Words options) const {
    options.insert(options.begin(), {"compile", "run.yaml", "--arch", arch, "--dump", "d"});
    return kiln(options);
  }
};

TEST_F(Dump, ShowsTheChosenVariantsSourceCodeAndResources) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  ASSERT_THAT(dump("sm_90", {"--step", "shuffle", "--macro", "SIZE=12000"}), exits(0));
  EXPECT_FALSE(std::filesystem::exists(folder / "d/halve"));
  EXPECT_THAT(read_file(folder / "d/shuffle/source.cu"),
              AllOf(HasSubstr("#define SIZE 12000\n"), HasSubstr("int table[64];")));
  EXPECT_THAT(read_file(folder / "d/shuffle/kernel.ptx"), HasSubstr(".entry shuffle("));
  EXPECT_THAT(read_file(folder / "d/shuffle/resources.txt"),
              AllOf(HasSubstr("static shared bytes: 48000\n"), HasSubstr("dynamic shared bytes: 1000\n"),
                    HasSubstr("local bytes: 256\n"), ContainsRegex("registers: [1-9]"),
                    HasSubstr("25%: 4 blocks per multiprocessor, limited by shared memory")));
}

TEST_F(Dump, ShowsGeneratedTextAndServesTheCpu) {
  ASSERT_THAT(dump("cpu", {"--step", "halve"}), exits(0));
  EXPECT_THAT(read_file(folder / "d/halve/source.cu"), HasSubstr("return x / 2;"));
  EXPECT_TRUE(std::filesystem::exists(folder / "d/halve/include/kiln/device/prelude.cuh"));
}

TEST_F(Dump, RefusesWhatNamesNoVariant) {
  EXPECT_THAT(dump("cpu", {"--macro", "SIZE=128"}), exits(2, "choose with --step from: shuffle, halve"));
  EXPECT_THAT(dump("cpu", {"--step", "write"}), exits(2, "no step 'write' launches a kernel"));
  EXPECT_THAT(dump("cpu", {"--step", "shuffle", "--macro", "SIZE=5"}), exits(2, "choose from: 128, 12000"));
  EXPECT_THAT(dump("cpu", {"--step", "shuffle", "--macro", "SIZE"}), exits(2, "NAME=VALUE"));
}

TEST(Resources, AreThoseOfTheEntryAndNotOfWhatItCalls) {
  const auto used = author::read_resources(R"(ptxas info    : Function properties for helper
    8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Function properties for k
    40 bytes stack frame, 36 bytes spill stores, 72 bytes spill loads
ptxas info    : Used 65 registers, used 1 barriers, 512 bytes smem
)",
                                           "k");
  ASSERT_TRUE(used);
  EXPECT_THAT(*used, testing::FieldsAre(65, 40, 36, 72, 512));
  // 65 registers count as 72, so a partition holds 7 warps.
  EXPECT_THAT(author::occupancy_of(*used, 90, 256, 0).value(), testing::FieldsAre(3, 0.375, "registers"));
  EXPECT_FALSE(author::read_resources("", "k"));
}

}  // namespace
}  // namespace kiln::test::dump
