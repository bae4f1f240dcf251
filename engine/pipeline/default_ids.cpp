#include "pipeline/default_ids.hpp"

#include "core/named.hpp"

namespace kiln {

std::vector<std::string> ids_with_defaults(const std::vector<Node>& steps) {
  std::vector<std::string> ids;
  for (const Node& step : steps) {
    const Node* id = step.find("id");
    ids.push_back(id != nullptr ? id->text : "");
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (!ids[step].empty()) continue;
    const Node* op = steps[step].find("op");
    const std::string stem = op != nullptr ? op->text.substr(op->text.find('.') + 1) : "step";
    std::string id = stem;
    for (int count = 2; contains(ids, id); ++count) id = stem + "_" + std::to_string(count);
    ids[step] = id;
  }
  return ids;
}

}  // namespace kiln
