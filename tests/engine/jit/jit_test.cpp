// What holds for every compiler.
#include <atomic>
#include <thread>

#include "jit/disk_cache.hpp"
#include "workshop.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct JitTest : Workshop, ::testing::WithParamInterface<Target> {
  void SetUp() override {
    if (!GetParam().is_cuda()) return;
    if (const auto trouble = nvrtc_trouble()) GTEST_SKIP() << *trouble;
  }
  CompileRequest kernel(const std::string& preamble, const std::string& value = "1") const {
    return Workshop::kernel(preamble, value, GetParam());
  }
  static std::string location(const fs::path& file, int line) {
    return fmt::format("{}:{}:", fs::canonical(file).string(), line);
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, JitTest, ::testing::Values(Target{}, sm_90),
                         [](const auto& test) { return test.param.to_string(); });

TEST_P(JitTest, CountsCompilesAndDistinctKeysFromDisk) {
  const CompileRequest request = kernel("");
  for (const int hits : {0, 1}) {
    Jit jit = make_jit();
    EXPECT_EQ(jit.get(request), jit.get(request));
    EXPECT_EQ(jit.counts().hits, hits);
    EXPECT_EQ(jit.counts().misses, 1 - hits);
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(JitTest, KeyCoversNestedHeadersAndWhichFileAnIncludeFinds) {
  folder.write("plugin/kernels/outer.cuh", "#include \"inner.cuh\"\n");
  folder.write("plugin/inner.cuh", "constexpr int inner = 1;\n");
  const CompileRequest request = kernel("#include \"outer.cuh\"\n", "inner");
  EXPECT_TRUE(compiles(request));
  const std::string digest = make_jit().source_digest(request);

  folder.write("plugin/unused.cuh", "int unused;\n");
  EXPECT_FALSE(compiles(request));
  EXPECT_EQ(make_jit().source_digest(request), digest);

  folder.write("plugin/inner.cuh", "constexpr int inner = 2;\n");
  EXPECT_TRUE(compiles(request));
  EXPECT_NE(make_jit().source_digest(request), digest);

  folder.write("plugin/kernels/inner.cuh", "#error nearer\n");
  EXPECT_THAT(compile_error(request), HasSubstr("nearer"));
}

TEST_P(JitTest, KeyCoversMacroTypesButNotTheirOrderOrLabels) {
  CompileRequest request = kernel("", "A / 2 + B");
  request.macros = {{"A", 1}, {"B", 2}};
  EXPECT_TRUE(compiles(request));
  request.macros = {{"B", 2}, {"A", 1}};
  request.macro_set = "renamed";
  EXPECT_FALSE(compiles(request));
  request.macros = {{"A", 1.0}, {"B", 2}};
  EXPECT_TRUE(compiles(request));
}

TEST_P(JitTest, AMovedPluginStillHits) {
  folder.write("common/value.cuh", "constexpr int value = 1;\n");
  CompileRequest request = kernel("#include \"../../common/value.cuh\"\n", "value");
  EXPECT_TRUE(compiles(request));
  fs::create_directory(folder / "moved");
  fs::rename(folder / "plugin", folder / "moved/other name");
  fs::rename(folder / "common", folder / "moved/common");
  request.root = folder / "moved/other name";
  request.source = request.root / "kernels/fill.cu";
  EXPECT_FALSE(compiles(request));
}

TEST_P(JitTest, TellsHeadersApartByTheirFilesNotTheirNames) {
  folder.write("plugin/a/util.cuh", "#pragma once\n#include \"../b/util.cuh\"\nconstexpr int a = b + 1;\n");
  folder.write("plugin/b/util.cuh", "#pragma once\n#include \"../a/util.cuh\"\nconstexpr int b = 1;\n");
  folder.write("plugin/kernels/odd (name).cuh",
               "\xEF\xBB\xBF#include \"a/util.cuh\"\r\nconstexpr int c = 3;");
  EXPECT_TRUE(
      compiles(kernel("#include \"../a/util.cuh\"\n#include \"b/./util.cuh\"\n"
                      "#include \"odd (name).cuh\"\nstatic_assert(a == 2 && c == 3);\n")));
}

TEST_P(JitTest, DropsStandardHeadersAndKeepsShortMacrosFromKilnsOwn) {
  CompileRequest request = kernel(
      "#include <stdint.h>\n#include <cmath>\n#include \"cuda_runtime.h\"\n#include <kiln/device/half.cuh>\n"
      "#include <cassert>\n#include <stdio.h>\n__device__ void say(int n) { assert(n); printf(\"%d\", n); }\n"
      "static_assert(sizeof(T) == 2 && sizeof(int64_t) == 8 && 1-N == 4 && sizeof(X) == 4);\n");
  request.macros = {{"T", "kiln::Half"}, {"N", -3}, {"X", 0.5}};
  EXPECT_TRUE(compiles(request));
}

TEST_P(JitTest, AMissingHeaderIsNeitherServedFromTheCacheNorTakenFromTheWorkingFolder) {
  const fs::path header = folder.write("plugin/value.cuh", "constexpr int value = 1;\n");
  const CompileRequest request = kernel("\n#include \"value.cuh\"\n", "value");
  EXPECT_TRUE(compiles(request));
  fs::rename(header, folder / "value.cuh");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  const std::string message = compile_error(request);
  fs::current_path(before);
  EXPECT_THAT(message, AllOf(HasSubstr(location(request.source, 2)), HasSubstr("value.cuh")));
}

TEST_P(JitTest, AMissingHeaderMattersOnlyWhereItsConditionHolds) {
  CompileRequest request = kernel("#if USE\n#include \"../absent.cuh\"\n#include \"absent.cuh\"\n#endif\n");
  request.macros = {{"USE", false}};
  EXPECT_TRUE(compiles(request));
  request.macros = {{"USE", true}};
  EXPECT_THAT(compile_error(request),
              AllOf(HasSubstr(location(request.source, 2)), HasSubstr("../absent.cuh")));
}

TEST_P(JitTest, RefusesInputsThatTheKeyCannotCover) {
  for (const char* line :
       {"#include NAME\n", "#include_next <a.h>\n", "#if __has_include( \"a.h\")\n#endif\n"}) {
    const CompileRequest request = kernel(std::string("#define NAME \"a.h\"\n") + line);
    EXPECT_THAT(error_of([&] { make_jit().get(request); }), HasSubstr(location(request.source, 2))) << line;
  }
  CompileRequest request = kernel("");
  request.entry = "fill) int x; (";
  EXPECT_THAT(error_of([&] { make_jit().get(request); }), HasSubstr("cannot name a function"));
}

TEST_P(JitTest, ErrorsPointIntoTheAuthorsFilesAndNameTheVariant) {
  const fs::path header =
      folder.write("plugin/bad.cuh", "#include \\\n<cstdint>\nconstexpr int a = unknown;\n");
  CompileRequest request = kernel("#include \"bad.cuh\" /* two\nlines */\n\n", "also_unknown");
  request.macros = {{"BLOCK", 64}, {"MODE", "fast"}};
  request.macro_set = "wide";
  EXPECT_THAT(compile_error(request),
              AllOf(HasSubstr("kernel demo.fill does not compile for " + GetParam().to_string()),
                    HasSubstr("macro set 'wide' (BLOCK=64 MODE=fast)"), HasSubstr(location(header, 3)),
                    HasSubstr(location(request.source, 4))));
}

TEST_P(JitTest, AMisspeltMacroInAConditionIsAnError) {
  CompileRequest request = kernel("#include <kiln/device/half.cuh>\n#if UNROL\n#endif\n");
  request.macros = {{"UNROLL", true}};
  EXPECT_THAT(compile_error(request), HasSubstr(location(request.source, 2)));
}

TEST_P(JitTest, ADamagedEntryCostsAWarningAndIsReplaced) {
  const CompileRequest request = kernel("");
  EXPECT_TRUE(compiles(request));
  fs::resize_file(DiskCache(cache, {}).entries().at(0).file.path, 200);
  EXPECT_TRUE(compiles(request));
  EXPECT_FALSE(compiles(request));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("damaged")));
}

TEST_P(JitTest, AnUnusableFolderCostsOneWarning) {
  CompileRequest request = kernel("", "N");
  for (const fs::path& unusable : {folder.write("file", "") / "cache", fs::path()}) {
    cache = unusable;
    warnings.clear();
    Jit jit = make_jit();
    for (const int n : {1, 2}) {
      request.macros = {{"N", n}};
      EXPECT_NE(jit.get(request), nullptr);
    }
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("KILN_CACHE_DIR")));
  }
}

TEST_P(JitTest, GetAllCompilesEachKeyOnceAndKeepsFailuresApart) {
  std::vector<CompileRequest> requests;
  for (const Value& n : Value::List{1, 2, 1, -1, -1, "not a word"}) {
    requests.push_back(kernel("static_assert(N > 0);\n"));
    requests.back().macros = {{"N", n}};
    requests.back().macro_set = fmt::format("set{}", requests.size());
  }
  Jit jit = make_jit();
  const auto outcomes = jit.get_all(requests);
  const auto error = [&](int i, Status status) {
    EXPECT_EQ(outcomes.at(i).binary, nullptr);
    return error_of([&] { std::rethrow_exception(outcomes.at(i).error); }, status);
  };
  EXPECT_EQ(outcomes.at(0).binary, jit.get(requests[0]));
  EXPECT_EQ(outcomes.at(1).binary, jit.get(requests[1]));
  EXPECT_EQ(outcomes.at(2).binary, outcomes[0].binary);
  EXPECT_THAT(error(3, Status::compile), HasSubstr("set4"));
  EXPECT_THAT(error(4, Status::compile), HasSubstr("set5"));
  EXPECT_THAT(error(5, Status::bad_input), HasSubstr("not a word"));
  EXPECT_EQ(jit.counts().misses, 3);
}

TEST_P(JitTest, ThreadsThatWantOneKernelShareACompile) {
  const CompileRequest request = kernel("");
  Jit jit = make_jit();
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) thread = std::jthread([&] { jit.get(request); });
  threads.clear();
  EXPECT_EQ(jit.counts().misses, 1);
  EXPECT_EQ(jit.counts().hits, 0);
}

TEST_P(JitTest, RunsThatStartTogetherShareACompile) {
  const CompileRequest request = kernel("");
  std::atomic<int> compiled = 0;
  std::vector<std::jthread> runs(3);
  for (auto& run : runs) run = std::jthread([&] { compiled += compiles(request) ? 1 : 0; });
  runs.clear();
  EXPECT_EQ(compiled, 1);
}

using CompilerProcess = Workshop;

TEST_F(CompilerProcess, ThatIsToldToStopIsAnInterruption) {
  const fs::path compiler = folder.write("cxx", "#!/bin/sh\n[ $1 = --version ] || kill -TERM $$\n");
  fs::permissions(compiler, fs::perms::owner_all);
  const ScopedVariable chosen("KILN_CXX", compiler);
  EXPECT_EQ(error_of([&] { make_jit().get(kernel("", "1", Target{})); }, Status::interrupted), "interrupted");
}

}  // namespace
}  // namespace kiln::test
