#include "engine/jit/workshop.hpp"

namespace kiln::test {
namespace {

using SuppliedSource = Workshop;

TEST_F(SuppliedSource, IsIncludedThroughItsMacroAndIsPartOfTheKey) {
  CompileRequest request = kernel("#include MODEL\n", "answer", Target{});
  const auto model = folder.write("a \"user's\" folder/model.cuh", "#include \"value.cuh\"\n");
  const auto write_value = [&](const char* text) { folder.write(model.parent_path() / "value.cuh", text); };
  request.macros = {{"MODEL", model.string()}};
  write_value("constexpr int answer = 1;\n");
  EXPECT_TRUE(compiles(request));
  EXPECT_FALSE(compiles(request));
  write_value("\nconstexpr int answer = ;\n");
  EXPECT_THAT(compile_error(request), testing::HasSubstr("folder/value.cuh:2"));
}

}  // namespace
}  // namespace kiln::test
