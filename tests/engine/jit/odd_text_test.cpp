// Users' names, paths and surroundings stay out of what a compiler does.
#include "core/files.hpp"
#include "engine/jit/workshop.hpp"
#include "jit/macros.hpp"

namespace kiln::test {
namespace {

const std::string odd_name = "-o \"é\" 'b' $(c) */ \\\n#error injected\n@d";

struct OddText : Workshop {
  std::string all_source(const CompileRequest& request) {
    const TranslationUnit unit = make_jit().list(request).unit;
    std::string text = unit.main;
    for (const auto& header : unit.headers) text += header.name + header.text;
    return text;
  }
};

TEST_F(OddText, InNamesAndPathsLeavesTheSourceAsItWas) {
  const auto request_named = [&](const std::string& name) {
    CompileRequest request = kernel("#include <cuda_fp16.h>\n#include MODEL\n", "1", Target{});
    request.name = request.macro_set = name;
    request.root = folder / name;
    request.source = folder.write(name + "/" + name + ".cu", read_file(request.source));
    request.macros = {{"MODEL", folder.write(name + ".cuh", "").string()}};
    return request;
  };
  const std::string source = all_source(request_named(odd_name));
  EXPECT_EQ(source.find("injected"), std::string::npos);
  EXPECT_TRUE(source == all_source(request_named("two words")));
}

TEST_F(OddText, InTheEnvironmentLeavesTheCompilersWordsAsTheyWere) {
  // It writes down its words and one variable, in the place of the code.
  const auto compiler = folder.write("cxx", "#!/bin/sh\necho \"$* $CCC_OVERRIDE_OPTIONS\" >kernel.so\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const auto words_of = [&](const std::filesystem::path& program) {
    const ScopedVariable chosen("KILN_CXX", program);
    return Jit({}, {}).get(kernel("", "1", Target{}))->host_code;
  };
  const std::string usual = words_of(compiler);
  EXPECT_THAT(usual, testing::StartsWith("kernel.cpp -o kernel.so"));

  const auto odd_folder = folder.write(odd_name + "/file", "").parent_path();
  std::filesystem::copy_file(compiler, odd_folder / "cxx");
  const ScopedVariable temporary("TMPDIR", odd_folder);
  const ScopedVariable edits("CCC_OVERRIDE_OPTIONS", "+-ffast-math");
  EXPECT_EQ(words_of(odd_folder / "cxx"), usual);
}

TEST_F(OddText, WhereTheCompilerSeeksHeadersIsPartOfTheKey) {
  const auto identity_with = [](const std::optional<std::string>& headers) {
    const ScopedVariable path("CPATH", headers);
    return make_host_compiler()->identity({}, {});
  };
  EXPECT_NE(identity_with(folder.path()), identity_with(std::nullopt));
}

TEST_F(OddText, AnIncludeIsFoundWithAnyLineEndsAndEncoding) {
  folder.write("plugin/value.cuh", "constexpr int value = 1;\n");
  const std::string expected =
      all_source(kernel("// A comment\n#include \"value.cuh\"\n", "value", Target{}));
  for (const char* preamble :
       {"// A comment\r#include \"value.cuh\"\r", "\xEF\xBB\xBF// A comment\r\n#include \"value.cuh\"\r\n"}) {
    EXPECT_TRUE(all_source(kernel(preamble, "value", Target{})) == expected) << preamble;
  }
}

TEST_F(OddText, NumbersAreWrittenAlikeUnderAnyLocale) {
  const Value::Map macros = {{"COUNT", 4096}, {"GAIN", 1234.5}};
  CompileRequest request = kernel("", "1", Target{});
  request.macros = macros;
  const CommaLocale commas;
  EXPECT_THAT(all_source(request), testing::HasSubstr("#define COUNT 4096\n#define GAIN 1234.5f\n"));
  EXPECT_EQ(describe_macros(macros), "COUNT=4096 GAIN=1234.5");
}

}  // namespace
}  // namespace kiln::test
