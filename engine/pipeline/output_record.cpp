#include "pipeline/output_record.hpp"

#include "core/system.hpp"
#include "kiln/json.hpp"

namespace kiln {
namespace {

constexpr int record_version = 1;

// Of the copies that a sweep made, it holds only those that led to the output.
std::string output_record(const Pipeline& pipeline, const Report& report, int writer) {
  const std::set<int> ancestry = pipeline.ancestry_of(writer);
  Value::Map plugins;
  Value::List steps;
  for (int i = 0; i < std::ssize(pipeline.steps); ++i) {
    const PlannedStep& step = pipeline.steps[i];
    if (step.is_copy && !ancestry.contains(i)) continue;
    set(plugins, step.plugin->name(), step.plugin->manifest().version);
    Value::Map kernels;
    for (const KernelReport& kernel : report.steps[i].kernels)
      kernels.emplace_back(kernel.name, kernel.macros);
    steps.emplace_back(Value::Map{{"id", step.id},
                                  {"op", step.operation->name},
                                  {"params", step.params},
                                  {"accuracy", name_of(step.accuracy)},
                                  {"variants", kernels},
                                  {"values", report.steps[i].values}});
  }
  return to_json(
      Value::Map{{"version", record_version},
                 {"kiln", std::string(version())},
                 {"plugins", plugins},
                 {"device", report.device},
                 {"device_name", report.device_name},
                 {"pipeline", Value::Map{{"path", pipeline.path.string()}, {"text", pipeline.text}}},
                 {"variables", pipeline.variables},
                 {"steps", steps},
                 {"warnings", Value::List(report.warnings.begin(), report.warnings.end())}});
}

}  // namespace

RecordOf output_records(const Pipeline& pipeline, const Report& report) {
  std::map<std::filesystem::path, int> writers;
  for (int step = 0; step < std::ssize(pipeline.steps); ++step) {
    for (const auto& path : pipeline.steps[step].output_paths) writers[resolve_output(path)] = step;
  }
  return [&pipeline, &report, writers](const std::filesystem::path& output) {
    return output_record(pipeline, report, writers.contains(output) ? writers.at(output) : 0);
  };
}

}  // namespace kiln
