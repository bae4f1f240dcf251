// Each layer of the engine includes only those below it, and plugins only the SDK and the formats.
#include <map>
#include <sstream>

#include "core/files.hpp"
#include "core/named.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {
namespace {
namespace layering {

namespace fs = std::filesystem;

// From the bottom up, as includes name them.
const std::vector<std::string> layers = {"kiln",     "core", "crew", "device", "jit", "plugin",
                                         "pipeline", "tune", "call", "author", "cli"};

/// For each layer that the folder's sources include, one of them.
std::map<std::string, fs::path> layers_used_in(const fs::path& folder) {
  std::map<std::string, fs::path> used;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (!contains(std::vector<fs::path>{".cpp", ".hpp", ".cu", ".cuh"}, file.extension())) continue;
    std::istringstream lines(read_file(file));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#include ")) continue;
      const std::string named = line.substr(10, line.find_first_of("\">", 10) - 10);
      const fs::path beside = (file.parent_path() / named).lexically_normal();
      const std::string first = named.substr(0, named.find('/'));
      if (first == ".." && !beside.native().starts_with(folder.native())) used.emplace(named, file);
      if (contains(layers, first) || first == "formats") used.emplace(first, file);
    }
  }
  return used;
}

void expect_only(const std::vector<std::string>& allowed, const fs::path& folder) {
  const auto used = layers_used_in(folder);
  EXPECT_FALSE(used.empty()) << folder;
  for (const auto& [layer, file] : used)
    EXPECT_TRUE(contains(allowed, layer)) << file << " includes " << layer;
}

TEST(Layers, NoneIncludesOneAboveIt) {
  for (const auto& entry : fs::directory_iterator("engine")) {
    if (!entry.is_directory()) continue;
    const fs::path name = entry.path().filename();
    const auto own = std::ranges::find(layers, name == "include" ? "kiln" : name.string());
    ASSERT_NE(own, layers.end()) << "give " << entry.path() << " its place among the layers";
    expect_only({layers.begin(), own + 1}, entry.path());
  }
}

TEST(Layers, PluginsUseOnlyTheSdkAndTheFormats) {
  for (const char* folder : {"formats", "plugins"}) expect_only({"kiln", "formats"}, folder);
}

}  // namespace layering
}  // namespace
}  // namespace kiln::test
