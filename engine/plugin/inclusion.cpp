#include "plugin/inclusion.hpp"

#include <algorithm>
#include <string>

#include "core/fields.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

Node& section_of(Node& operation, const std::string& key) {
  const auto found = std::ranges::find_if(
      operation.entries, [&](const Node::Entry& entry) { return equal_ignoring_case(entry.key, key); });
  if (found != operation.entries.end()) return found->value;
  operation.entries.push_back({key, operation.where, {.where = operation.where}});
  return operation.entries.back().value;
}

// What is neither a mapping nor empty stays so, for the manifest's reader to refuse.
void make_map(Node& node) {
  if (node.is_null()) node.kind = Node::Kind::map;
}

void add_declaration(Node& section, const Node::Entry& shared) {
  make_map(section);
  const auto own = std::ranges::find(section.entries, shared.key, &Node::Entry::key);
  if (own == section.entries.end()) return section.entries.push_back(shared);
  make_map(own->value);
  for (const Node::Entry& entry : shared.value.entries) {
    if (own->value.find(entry.key) == nullptr) own->value.entries.push_back(entry);
  }
}

}  // namespace

void add_declarations(Node& operation, const Node& included, Diagnostics& diagnostics) {
  const Fields fields(included, "an included file", {"inputs", "outputs", "params", "jobs"}, diagnostics);
  for (const char* key : {"inputs", "outputs", "params"}) {
    for (const Node::Entry& entry : fields.entries(key)) add_declaration(section_of(operation, key), entry);
  }
  for (const Node& job : fields.list("jobs")) {
    Node& jobs = section_of(operation, "jobs");
    if (!jobs.is_list()) {
      Node list{.kind = Node::Kind::list, .where = jobs.where};
      if (!jobs.is_null()) list.items.push_back(jobs);
      jobs = std::move(list);
    }
    jobs.items.push_back(job);
  }
}

}  // namespace kiln
