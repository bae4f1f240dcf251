#include "pipeline/output_record.hpp"

#include "core/system.hpp"
#include "kiln/json.hpp"

namespace kiln {
namespace {

constexpr int record_version = 1;

}  // namespace

std::string output_record(const Pipeline& pipeline, const Report& report) {
  Value::Map plugins;
  Value::List steps;
  for (std::size_t i = 0; i < pipeline.steps.size(); ++i) {
    const PlannedStep& step = pipeline.steps[i];
    set(plugins, step.plugin->name(), step.plugin->manifest().version);
    Value::Map kernels;
    for (const KernelReport& kernel : report.steps[i].kernels)
      kernels.emplace_back(kernel.name, kernel.macros);
    steps.emplace_back(Value::Map{{"id", step.id},
                                  {"op", step.operation->name},
                                  {"params", step.params},
                                  {"variants", kernels},
                                  {"values", report.steps[i].values}});
  }
  return to_json(
      Value::Map{{"version", record_version},
                 {"kiln", std::string(version())},
                 {"plugins", plugins},
                 {"device", report.device_name},
                 {"pipeline", Value::Map{{"path", pipeline.path.string()}, {"text", pipeline.text}}},
                 {"variables", pipeline.variables},
                 {"steps", steps},
                 {"warnings", Value::List(report.warnings.begin(), report.warnings.end())}});
}

}  // namespace kiln
