#include "pipeline/default_ids.hpp"

#include <map>
#include <set>

#include "kiln/text.hpp"

namespace kiln {

std::vector<std::string> ids_with_defaults(const std::vector<Node>& steps) {
  std::vector<std::string> ids;
  for (const Node& step : steps) {
    const Node* id = step.find("id");
    ids.push_back(id != nullptr ? id->text : "");
  }
  std::set<std::string> taken(ids.begin(), ids.end());
  std::map<std::string, int> counts;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (!ids[step].empty()) continue;
    const Node* op = steps[step].find("op");
    const std::string stem = op != nullptr ? to_lower(op->text.substr(op->text.find('.') + 1)) : "step";
    std::string id = stem;
    while (!taken.insert(id).second) id = stem + "_" + std::to_string(2 + counts[stem]++);
    ids[step] = id;
  }
  return ids;
}

}  // namespace kiln
