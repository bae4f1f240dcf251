#include "author/new_plugin.hpp"

#include "core/files.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "plugin/names.hpp"
#include "plugin/registry.hpp"

namespace kiln::author {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view placeholder = "my_plugin";

void check_plugin_name(const std::string& name) {
  // YAML would read "null" as no name at all.
  if (!is_name(name, Dashes::allowed) || name[0] == '_' || to_lower(name) == "null") {
    refuse(
        "'{}' cannot name a plugin; start with a letter, and go on with up to 63 letters, digits, '_' and "
        "'-'{}",
        excerpt(name), name.find('/') == std::string::npos ? "" : ". It is made in the working folder");
  }
  Registry shipped({install_prefix() / "lib/kiln/plugins"});
  for (const Plugin& plugin : shipped.plugins()) {
    if (equal_ignoring_case(plugin.name(), name))
      refuse("'{}' would hide the plugin of that name that comes with Kiln; choose another", name);
  }
}

void copy_template(const std::string& kind, const std::string& name) {
  const fs::path source = install_prefix() / "share/kiln/templates" / kind;
  if (!fs::is_directory(source))
    fail("the templates are missing from {}; install Kiln again", source.string());
  for (const auto& entry : fs::recursive_directory_iterator(source)) {
    if (!entry.is_regular_file()) continue;
    std::string text = read_file(entry.path());
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += name.size())
      text.replace(at, placeholder.size(), name);
    const fs::path copy = name / entry.path().lexically_relative(source);
    fs::create_directories(copy.parent_path());
    write_file_atomically(copy, text);
  }
}

}  // namespace

void make_plugin(const std::string& name, bool is_native) {
  check_plugin_name(name);
  std::error_code error;
  if (!fs::create_directory(name, error)) {
    if (error && error != std::errc::file_exists)
      refuse("cannot make the folder {}: {}", name, error.message());
    refuse("{} exists already, and is left as it is; choose another name, or move it away", name);
  }
  try {
    copy_template("plain", name);
    if (is_native) copy_template("native", name);
  } catch (...) {
    fs::remove_all(name, error);
    throw;
  }
}

}  // namespace kiln::author
