#include "core/yaml.hpp"
#include "kiln/yaml.hpp"

namespace kiln {
namespace {

void note_lines(const Node& node, const std::string& path, std::map<std::string, int>& lines) {
  // Each path repeats those above it, so a long key over many values would take memory without measure.
  constexpr std::size_t longest_path = 256;
  if (path.size() > longest_path) return;
  lines[path] = node.where.line;
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    note_lines(node.items[i], fmt::format("{}[{}]", path, i), lines);
  }
  for (const Node::Entry& entry : node.entries) {
    note_lines(entry.value, path.empty() ? entry.key : path + "." + entry.key, lines);
  }
}

}  // namespace

YamlFile read_yaml_file(const std::filesystem::path& path) {
  Diagnostics diagnostics;
  const Node root = load_yaml(path, diagnostics);
  diagnostics.throw_if_any();
  YamlFile file{root.to_value(), {}};
  note_lines(root, "", file.lines);
  return file;
}

}  // namespace kiln
