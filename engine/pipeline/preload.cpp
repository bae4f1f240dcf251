#include "pipeline/preload.hpp"

#include "core/yaml.hpp"
#include "kiln/error.hpp"
#include "pipeline/find_pipeline.hpp"

namespace kiln {

void preload_plugins(const std::filesystem::path& typed, Registry& registry) {
  try {
    const std::filesystem::path path = find_pipeline(typed);
    // A pipe can be read only once.
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
    Diagnostics unreported;
    const Node root = load_yaml(path, unreported);
    const Node* steps = root.find("steps");
    if (steps == nullptr) return;
    for (const Node& step : steps->items) {
      const Node* op = step.find("op");
      if (Plugin* plugin = op != nullptr ? registry.plugin_of(op->text) : nullptr) plugin->load();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): loading the pipeline meets it again.
  }
}

}  // namespace kiln
