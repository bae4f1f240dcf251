#include <cmath>

#include "core/files.hpp"
#include "engine/author/author_cli.hpp"
#include "jit/process.hpp"

namespace kiln::test::new_plugin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class NewPlugin : public AuthorCli {
 protected:
  /// Makes the plugin, and runs the commands that this prints.
  void expect_working(const Words& arguments) {
    const Outcome made = kiln(arguments);
    ASSERT_THAT(made, exits(0));
    const Outcome outcome = shell(made.out.substr(made.out.find("\n\n")));
    ASSERT_THAT(outcome, exits(0, "2 operations passed"));
    EXPECT_THAT(outcome.out, HasSubstr("new-one.scale: passed, 5 variants"));
    const HostArray result = load_npy(folder / "new-one.npy");
    EXPECT_THAT(result.shape, ElementsAre(301, 403));
    EXPECT_NEAR(result.values().at(0), 1 + std::cos(std::hypot(150.5, 201.5) / 4), 1e-4);
  }
};

TEST_F(NewPlugin, WorksByTheCommandsThatItPrints) { expect_working({"new-plugin", "new-one"}); }

TEST_F(NewPlugin, WithHostCodeBuildsOutsideTheTree) {
  if (!find_program("cmake")) GTEST_SKIP() << "no cmake";
  expect_working({"new-plugin", "new-one", "--native"});
  EXPECT_EQ(kiln({"--cmake-dir"}).out, (install_prefix() / "lib/cmake/kiln\n").string());
}

TEST_F(NewPlugin, WithHostCodeAsksToBeBuilt) {
  ASSERT_THAT(kiln({"new-plugin", "hosted", "--native"}), exits(0));
  EXPECT_THAT(kiln({"test-plugin", "hosted"}), exits(2, "build the plugin's host code first"));
}

TEST_F(NewPlugin, RefusesBadAndTakenNamesAndChangesNothing) {
  for (const char* name :
       {"", "2d", "a.b", "a b", "../up", "a/b", "null", "_x", "é", "a;b", "$(a)", "a\nb", "a\"b"})
    EXPECT_THAT(kiln({"new-plugin", name}), exits(2, "cannot name a plugin")) << name;
  EXPECT_THAT(kiln({"new-plugin", std::string(65, 'a')}), exits(2, "cannot name a plugin"));
  for (const char* name : {"io", "IO"}) EXPECT_THAT(kiln({"new-plugin", name}), exits(2, "would hide"));
  folder.write("mine/plugin.yaml", "precious");
  folder.write("file", "precious");
  std::filesystem::create_symlink("nowhere", folder / "link");
  for (const char* name : {"mine", "file", "link"})
    EXPECT_THAT(kiln({"new-plugin", name}), exits(2, "exists already"));
  EXPECT_THAT(folder.names(), ElementsAre("file", "link", "mine"));
  EXPECT_EQ(read_file(folder / "mine/plugin.yaml"), "precious");
}

}  // namespace
}  // namespace kiln::test::new_plugin
