// Gives each fuzz target the inputs that it starts from, and those that once broke it. It must take those
// named good_*, and refuse those named bad_*. With the others it may do either.
#include <gtest/gtest.h>

#include "core/files.hpp"
#include "fuzz/harness.hpp"
#include "support/fixtures.hpp"

namespace kiln::fuzz {
namespace {

const std::filesystem::path inputs = "tests/fuzz/inputs";

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const auto& target : targets()) names.push_back(target.first);
  return names;
}

using KeptInputs = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Of, KeptInputs, testing::ValuesIn(target_names()),
                         [](const auto& case_info) { return case_info.param; });

TEST_P(KeptInputs, AreTakenOrRefusedCleanly) {
  if (GetParam() == "tiff" && !test::has_tiff()) GTEST_SKIP() << "this build reads no TIFF files";
  int good = 0;
  for (const auto& entry : std::filesystem::directory_iterator(inputs / GetParam())) {
    const std::string name = entry.path().filename();
    SCOPED_TRACE(name);
    const auto parse = [&] { targets().at(GetParam())(read_file(entry.path())); };
    if (name.starts_with("good_")) {
      ++good;
      EXPECT_NO_THROW(parse());
    } else if (name.starts_with("bad_")) {
      test::error_of(parse);
    } else {
      EXPECT_NO_THROW(is_accepted(parse));
    }
  }
  EXPECT_GT(good, 0) << "nothing shows that the target reaches its parser";
}

}  // namespace
}  // namespace kiln::fuzz
