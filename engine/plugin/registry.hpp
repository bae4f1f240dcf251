#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kiln/plan.hpp"
#include "kiln/plugin.hpp"
#include "plugin/manifest.hpp"

namespace kiln {

/// A plugin's folder. Its manifest is checked, and its library loaded, when first needed.
class Plugin {
 public:
  explicit Plugin(std::filesystem::path manifest_path);

  /// From the manifest, or else the folder's name.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::filesystem::path folder() const { return manifest_path_.parent_path(); }

  // Each refuses, with the path and the cause, if the manifest or the library is bad.
  const Manifest& manifest();
  void load();
  Plan plan(const Operation& operation, Step& step);

  /// Whether the manifest is too broken to give a name.
  [[nodiscard]] bool is_nameless() const { return is_nameless_; }

 private:
  std::filesystem::path manifest_path_;
  std::string name_;
  bool is_nameless_ = true;
  std::optional<Manifest> manifest_;
  std::optional<Operations> plan_functions_;
};

class Registry {
 public:
  struct Found {
    Plugin* plugin;
    const Operation* operation;
  };

  /// Each folder is a plugin, or holds plugins. The first plugin of a name wins.
  explicit Registry(const std::vector<std::filesystem::path>& search_path);

  [[nodiscard]] std::vector<Plugin>& plugins() { return plugins_; }
  /// Folders of the search path that hold no plugin.
  [[nodiscard]] const std::vector<std::filesystem::path>& empty_folders() const { return empty_folders_; }

  /// The plugin that "plugin.operation" names, or null. It is not loaded.
  [[nodiscard]] Plugin* plugin_of(const std::string& operation);
  /// Looks up "plugin.operation", in any letter case, and loads its plugin. Refuses with a suggestion.
  Found find(const std::string& name);

 private:
  [[noreturn]] void refuse_unknown(const std::string& name);

  std::vector<Plugin> plugins_;
  std::vector<std::filesystem::path> empty_folders_;
};

/// $KILN_PLUGIN_PATH, then the plugins that come with Kiln.
std::vector<std::filesystem::path> default_plugin_path();

}  // namespace kiln
