// Plugins read their text files as a step is planned, so targets reach those parsers through a pipeline.
#pragma once

#include "fuzz/harness.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln::fuzz {

inline Registry& shipped_plugins() {
  static Registry registry(default_plugin_path());
  return registry;
}

/// `steps` is a YAML list without its brackets, whose paths start in `folder()`. Once it has loaded, only its
/// last step is planned again, with `changed` parameters, since the rest would take most of a fuzzer's time.
inline void plan_steps(const std::string& steps, const Value::Map& changed = {}) {
  static std::map<std::string, Pipeline> loaded;
  if (!loaded.contains(steps)) {
    const auto path = write_input("steps.yaml", "version: 1\nsteps: [" + steps + "]");
    loaded.emplace(steps, load_pipeline({path}, shipped_plugins()));
  }
  const Pipeline& pipeline = loaded.at(steps);
  StepSpec step = pipeline.steps.back();
  for (const auto& [name, value] : changed) set(step.params, name, value);
  Diagnostics diagnostics;
  plan_step(step, pipeline, std::nullopt, diagnostics);
  diagnostics.throw_if_any();
}

}  // namespace kiln::fuzz
