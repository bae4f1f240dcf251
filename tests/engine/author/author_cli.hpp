#pragma once

#include "engine/cli/command.hpp"
#include "jit/disk_cache.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {

/// An empty working folder and no plugin path. The kernels are shared with other tests, but not tuning
/// results.
class AuthorCli : public testing::Test {
 protected:
  AuthorCli() {
    create_private_folder(cache_folder() / "kernels");
    std::filesystem::create_directory_symlink(cache_folder() / "kernels", cache / "kernels");
  }

  [[nodiscard]] Outcome kiln(const Words& words) const {
    return Command(words, folder.path(), environment, Command::Messages::to_pipe).finish();
  }
  /// Stops at the first command that fails.
  [[nodiscard]] Outcome shell(const std::string& script) const {
    return Command::of_program({"/bin/sh", "-ec", script}, folder.path(), environment).finish();
  }
  [[nodiscard]] bool has_nvrtc() const {
    return !testing::Value(kiln({"doctor"}).out, testing::ContainsRegex("NVRTC +not usable"));
  }

  TempFolder folder;
  TempFolder cache;
  Environment environment = {{"KILN_PLUGIN_PATH", ""}, {"KILN_CACHE_DIR", cache.path()}};
};

}  // namespace kiln::test
