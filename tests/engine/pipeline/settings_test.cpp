// Values as people type them.
#include "pipeline/settings.hpp"

#include "engine/probe/test_plugins.hpp"
#include "kiln/json.hpp"
#include "pipeline/pipeline.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {
namespace typing {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string one(const std::string& typed) {
  Diagnostics diagnostics;
  return to_compact_json(parse_setting("--set x", {"x", typed}, diagnostics).to_value());
}

std::string several(const std::string& typed) {
  Diagnostics diagnostics;
  return to_compact_json(parse_list_setting("--sweep", {"a.x", typed}, {}, diagnostics).to_value());
}

TEST(Settings, AFilesNameStaysAsTyped) {
  for (const std::string name :
       {"scan #2: final.h5", "#1.h5", "Größe é.h5", "~/a b.h5", "~a.h5", "*.tif", "a[1].h5", "&b", "- c",
        "%d.tif", "it's.h5", "${x}", "!x", "a=b", "12:30:01.h5"}) {
    EXPECT_EQ(one(name), '"' + name + '"');
    EXPECT_EQ(several(fmt::format("{0}, {0}", name)), fmt::format(R"(["{0}","{0}"])", name));
  }
  EXPECT_EQ(one("a,b.h5"), R"("a,b.h5")");
  EXPECT_EQ(several("c, 'a,b.h5'"), R"(["c","a,b.h5"])");
  EXPECT_THAT(error_of([] { one("[2024] scan.h5"); }), HasSubstr("put it in YAML's quotes"));
}

TEST(Settings, BlanksAndTheLineEndOfAWindowsScriptDoNotCount) {
  EXPECT_EQ(one(" 2.5\r"), "2.5");
  EXPECT_EQ(one("out.h5\r"), R"("out.h5")");
  EXPECT_EQ(one(" NULL "), "null");
  EXPECT_EQ(several(" 1, 2 ,null,\r"), "[1,2,null]");
  EXPECT_EQ(several(""), "[]");
  EXPECT_THAT(error_of([] { several("1,,2"); }), HasSubstr("missing between two commas"));
}

TEST(Settings, DecimalCommasInAListAreRefusedWhereTheyShow) {
  for (const std::string list : {"0,5, 1,5", "0,5;1,5", "1; 0,5", "0,5 1,5", "0,5, 2"}) {
    EXPECT_THAT(error_of([&] { several(list); }), HasSubstr("--sweep a.x: '0,5' may be one number or two"));
    EXPECT_THAT(error_of([&] { one("[" + list + "]"); }), HasSubstr("as in 0.5"));
  }
  EXPECT_EQ(one("[10,10]"), "[10,10]");
  EXPECT_EQ(one("[ 1, 2 , 3 ]"), "[1,2,3]");
  EXPECT_EQ(one("[0.5,1, 2]"), "[0.5,1,2]");
  EXPECT_EQ(one("[[0,5], [1,5]]"), "[[0,5],[1,5]]");
}

TEST(Settings, OneThatOnlyDroppedStepsTakeGetsAWarning) {
  const TempFolder folder;
  const auto path = folder.write("p.yaml", R"(
vars: {smears: false, skips: false, reach: 1, far: "${reach}", first: 0}
steps:
- {op: probe.count, shape: [1, 1, 1], first: "${first}"}
- {op: probe.smear, when: "${smears}", unless: "${skips}", reach: "${far}", axis: "${first}"})");
  Registry registry({test_plugins()});
  const auto warnings = [&](const std::vector<Setting>& settings) {
    return load_pipeline({path, settings}, registry).warnings;
  };
  EXPECT_THAT(warnings({{"reach", "2"}}),
              ElementsAre("setting 'reach' has no effect, since the step 'smear' is dropped"));
  EXPECT_THAT(warnings({{"skips", "true"}}), ElementsAre(HasSubstr("'skips'")));
  EXPECT_THAT(warnings({{"skips", "true"}, {"smears", "true"}}), IsEmpty());
  EXPECT_THAT(warnings({{"reach", "2"}, {"smears", "true"}}), IsEmpty());
  EXPECT_THAT(warnings({{"reach", "1"}, {"first", "1"}, {"smears", "0"}}), IsEmpty());
}

}  // namespace typing
}  // namespace
}  // namespace kiln::test
