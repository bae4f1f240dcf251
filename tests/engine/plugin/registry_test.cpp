#include "plugin/registry.hpp"

#include "core/files.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string built_library(const std::string& name) {
  return read_file(install_prefix() / "lib/kiln/test-libraries" / (name + ".so"));
}

class Plugins : public testing::Test {
 protected:
  Plugins() { add("good", built_library("sound")); }

  void add(const std::string& name, const std::string& library, const std::string& operation = "work") {
    folder.write(name + "/plugin.yaml",
                 fmt::format("name: {}\nlibrary: lib.so\nops: {{{}: {{}}}}\n", name, operation));
    folder.write(name + "/lib.so", library);
  }

  /// Why the operation cannot be had. The sound plugin must stay usable.
  std::string refusal(const std::string& operation) {
    Registry registry({folder.path()});
    std::string message = error_of([&] { registry.find(operation); });
    EXPECT_EQ(registry.find("good.work").operation->name, "good.work");
    return message;
  }

  TempFolder folder;
};

TEST_F(Plugins, AnUnfitLibraryIsRefusedWithItsPathAndTheCause) {
  const std::string sound = built_library("sound");
  const std::vector<std::array<std::string, 3>> cases = {
      {"symbol", built_library("missing_symbol"), "undefined symbol: defined_nowhere"},
      {"sdk", built_library("newer_sdk"), "version 999 of the SDK"},
      {"abi", built_library("old_string_abi"), "another C++ ABI"},
      {"stranger", built_library("no_handshake"), "not a Kiln plugin"},
      {"throwing", built_library("throwing"), "no licence"},
      {"garbage", std::string(5000, 'x'), "invalid ELF header"},
      {"empty", "", "too short"},
      {"half", sound.substr(0, sound.size() / 2), "truncated"},
      {"head", sound.substr(0, 1000), "truncated"}};
  for (const auto& [name, library, cause] : cases) {
    add(name, library);
    EXPECT_THAT(refusal(name + ".work"), AllOf(HasSubstr(name + "/lib.so: "), HasSubstr(cause),
                                               Not(HasSubstr("Bad file descriptor"))));
  }
}

TEST_F(Plugins, ALibraryMustExistAndHoldEveryOperation) {
  add("short", built_library("sound"), "rest");
  EXPECT_THAT(refusal("short.rest"),
              AllOf(HasSubstr("short/lib.so: it lacks the operation 'rest'"), HasSubstr("plugin.yaml:3:7")));
  std::filesystem::remove(folder / "short/lib.so");
  EXPECT_THAT(refusal("short.rest"), HasSubstr("short/lib.so: No such file"));
}

TEST_F(Plugins, ABrokenManifestSpoilsOnlyItsOwnPlugin) {
  folder.write("a/plugin.yaml", "name: typo\nopps: {}\n");
  folder.write("b/plugin.yaml", "name: hidden\nops: [\n");
  EXPECT_THAT(refusal("typo.work"), HasSubstr("a/plugin.yaml:2:1: unknown key 'opps'"));
  EXPECT_THAT(refusal("hidden.work"), AllOf(HasSubstr("b/plugin.yaml:"), HasSubstr("not valid YAML")));
}

TEST_F(Plugins, AnUnknownOperationGetsASuggestion) {
  for (const char* name : {"good.wrok", "god.work", "work"})
    EXPECT_THAT(refusal(name), HasSubstr("did you mean 'good.work'?"));
  EXPECT_THAT(refusal("quite.different"), HasSubstr("KILN_PLUGIN_PATH"));
}

TEST_F(Plugins, LetterCaseMattersOnlyWhereItTellsTwoApart) {
  Registry registry({folder.path()});
  EXPECT_EQ(registry.find("GOOD.Work").operation->name, "good.work");
  add("Good", built_library("sound"));
  EXPECT_THAT(refusal("GOOD.work"), HasSubstr("did you mean"));
}

TEST_F(Plugins, TheFirstOfANameWins) {
  const TempFolder other;
  other.write("plugin.yaml", "name: good\nversion: 7\nops: {}\n");
  Registry registry({other / "nowhere", other.path(), folder.path()});
  ASSERT_EQ(registry.plugins().size(), 1);
  EXPECT_EQ(registry.plugins()[0].manifest().version, "7");
  EXPECT_THAT(registry.empty_folders(), testing::ElementsAre(other / "nowhere"));
}

}  // namespace
}  // namespace kiln::test
