#include "plugin/registry.hpp"

#include <algorithm>
#include <functional>

#include "core/files.hpp"
#include "core/named.hpp"
#include "core/system.hpp"
#include "kiln/text.hpp"
#include "plugin/library.hpp"
#include "plugin/single_launch.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

std::string short_name(const Operation& operation) {
  return operation.name.substr(operation.name.find('.') + 1);
}

// The one that is called so, or else the only one that is called so in another letter case.
template <class Things, class NameOf>
auto* find_called(Things& things, std::string_view name, NameOf name_of) {
  auto found = std::ranges::find(things, name, name_of);
  const auto is_alike = [&](const auto& thing) {
    return equal_ignoring_case(std::invoke(name_of, thing), name);
  };
  if (found == things.end() && std::ranges::count_if(things, is_alike) == 1)
    found = std::ranges::find_if(things, is_alike);
  return found == things.end() ? nullptr : &*found;
}

std::vector<fs::path> manifests_in(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder / "plugin.yaml", ignored)) return {folder / "plugin.yaml"};
  std::vector<fs::path> manifests;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (fs::exists(entry.path() / "plugin.yaml", ignored)) manifests.push_back(entry.path() / "plugin.yaml");
  }
  std::sort(manifests.begin(), manifests.end());
  return manifests;
}

std::optional<std::string> declared_name(const fs::path& manifest) {
  try {
    Diagnostics reported_when_used;
    const Node root = load_yaml(manifest, reported_when_used);
    const Node* name = root.find("name");
    return name != nullptr && name->is_scalar() ? std::optional(name->text) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Plugin::Plugin(fs::path manifest_path) : manifest_path_(std::move(manifest_path)) {
  const auto name = declared_name(manifest_path_);
  is_nameless_ = !name;
  name_ = name.value_or(folder().filename());
}

const Manifest& Plugin::manifest() {
  if (!manifest_) manifest_ = read_manifest(manifest_path_);
  return *manifest_;
}

void Plugin::load() {
  const Manifest& declared = manifest();
  if (plan_functions_ || declared.library.empty()) return;
  Operations functions = load_plugin_library(declared.library);
  for (const Operation& operation : declared.operations) {
    if (operation.has_host_code && functions[short_name(operation)] == nullptr) {
      refuse("{}: it lacks the operation '{}', which {} declares", declared.library.string(),
             short_name(operation), operation.where.to_string());
    }
  }
  plan_functions_ = std::move(functions);
}

Plan Plugin::plan(const Operation& operation, Step& step) {
  if (!operation.element.empty()) return plan_element_expression(operation, step);
  if (!operation.has_host_code) return plan_single_launch(operation, step);
  load();
  return plan_functions_.value().at(short_name(operation))(step);
}

Registry::Registry(const std::vector<fs::path>& search_path) {
  for (const fs::path& folder : search_path) {
    const auto manifests = manifests_in(fs::absolute(folder));
    if (manifests.empty()) empty_folders_.push_back(folder);
    for (const fs::path& manifest : manifests) {
      Plugin plugin(fs::canonical(manifest.parent_path()) / manifest.filename());
      const auto hides_it = [&](const Plugin& other) {
        return other.name() == plugin.name() && !other.is_nameless();
      };
      if (std::none_of(plugins_.begin(), plugins_.end(), hides_it)) plugins_.push_back(std::move(plugin));
    }
  }
}

Plugin* Registry::plugin_of(const std::string& operation) {
  return find_called(plugins_, operation.substr(0, operation.find('.')), &Plugin::name);
}

Registry::Found Registry::find(const std::string& name) {
  Plugin* plugin = plugin_of(name);
  if (plugin == nullptr) refuse_unknown(name);
  try {
    plugin->load();
  } catch (const Error& error) {
    refuse("the plugin '{}' cannot be used:\n{}", plugin->name(), error.what());
  }
  const auto& operations = plugin->manifest().operations;
  if (const Operation* operation = find_called(operations, name, &Operation::name))
    return {plugin, operation};
  refuse("unknown operation '{}'; {}", excerpt(name), suggest(name, names_of(operations)));
}

void Registry::refuse_unknown(const std::string& name) {
  std::vector<std::string> known;
  std::string meant = name;
  std::string notes;
  for (Plugin& plugin : plugins_) {
    try {
      for (const Operation& operation : plugin.manifest().operations) {
        if (short_name(operation) == name) meant = operation.name;
        known.push_back(operation.name);
      }
    } catch (const Error& error) {
      if (plugin.is_nameless()) notes += fmt::format("\nthis plugin could not be read: {}", error.what());
    }
  }
  for (const fs::path& folder : empty_folders_) notes += "\nno plugin.yaml is in or under " + folder.string();
  std::string advice = suggest(meant, known);
  if (!advice.ends_with('?')) advice = "`kiln ops` lists those there are, and KILN_PLUGIN_PATH adds plugins";
  refuse("unknown operation '{}'; {}{}", excerpt(name), advice, notes);
}

std::vector<fs::path> default_plugin_path() {
  std::vector<fs::path> folders;
  for (const std::string& folder : split_at(environment("KILN_PLUGIN_PATH").value_or(""), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(install_prefix() / "lib/kiln/plugins");
  return folders;
}

}  // namespace kiln
