#include "cli/dump_options.hpp"

#include <algorithm>

#include "author/dump.hpp"
#include "cli/terminal.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "tune/space.hpp"

namespace kiln::cli {
namespace {

PlannedStep& chosen_step(Pipeline& pipeline, const std::string& id) {
  std::vector<std::string> ids;
  for (const PlannedStep& step : pipeline.steps) {
    if (!step.variants.empty()) ids.push_back(step.id);
  }
  if (ids.empty()) refuse("no step of {} launches a kernel", pipeline.path.string());
  if (id.empty() && ids.size() > 1) refuse("--macro is for one step; choose with --step from: {}", join(ids));
  const auto step = std::ranges::find(pipeline.steps, id.empty() ? ids[0] : id, &PlannedStep::id);
  if (step == pipeline.steps.end() || step->variants.empty())
    refuse("--step: no step '{}' launches a kernel of its own; {}", id, suggest(id, ids));
  return *step;
}

MacrosByJob read_macro_options(const std::vector<std::string>& settings, const Operation& operation) {
  Node mapping{.kind = Node::Kind::map};
  const Location where{"--macro"};
  for (const std::string& text : settings) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) refuse("--macro takes NAME=VALUE, not '{}'", text);
    mapping.entries.push_back(
        {text.substr(0, equals),
         where,
         {.kind = Node::Kind::scalar, .text = text.substr(equals + 1), .where = where}});
  }
  Diagnostics diagnostics;
  MacrosByJob pins = MacroSets({}, {}).read_pins(mapping, operation, diagnostics);
  diagnostics.throw_if_any();
  return pins;
}

}  // namespace

void choose_kernels(Pipeline& pipeline, const PipelineArguments& arguments, const Target& target) {
  if (arguments.step.empty() && arguments.macros.empty()) return;
  PlannedStep& step = chosen_step(pipeline, arguments.step);
  for (const auto& [job, macros] : read_macro_options(arguments.macros, *step.operation)) {
    for (const auto& [name, value] : macros) set(step.pinned[job], name, value);
    step.macro_set.clear();
  }
  step = tune::replan(step, pipeline, target);
  for (PlannedStep& other : pipeline.steps) {
    if (&other != &step) other.variants.clear();
  }
}

void dump_kernels(Engine& engine, const Pipeline& pipeline, const Target& target,
                  const std::filesystem::path& folder) {
  bool has_kernel = false;
  for (const PlannedStep& step : pipeline.steps) {
    for (const Variant& variant : step.variants) {
      std::string name = step.variants.size() == 1 ? step.id : step.id + "." + variant.job->name;
      std::ranges::replace(name, '/', '_');
      const author::Summary summary = author::dump_variant(variant, target, engine.jit(), folder / name);
      fmt::print("{}\n", printable((folder / name).string()));
      print_table(summary, "  ");
      engine.throw_if_interrupted();
      has_kernel = true;
    }
  }
  if (!has_kernel) engine.warn("no step launches a kernel, so there is nothing to dump");
}

}  // namespace kiln::cli
