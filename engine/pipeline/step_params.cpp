#include "pipeline/step_params.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/limits.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

bool is_swept_parameter(const Operation& operation, const std::string& name) {
  const auto has_the_macro = [&](const auto& job) { return contains(job->macro_names(), name); };
  return find_named(operation.params, name) != nullptr && std::ranges::none_of(operation.jobs, has_the_macro);
}

}  // namespace

StepParams::StepParams(const std::vector<Setting>& asked, const Variables& variables,
                       Diagnostics& diagnostics)
    : asked_(asked), variables_(variables), diagnostics_(diagnostics) {}

bool StepParams::read(StepSpec& step) {
  bool is_complete = true;
  for (const Param& param : step.operation->params) {
    const std::optional<Node> values = swept_values(step, param);
    is_complete &=
        values ? read_swept(step, param, *values) : read_one(step, param, step.node.find(param.name));
  }
  return is_complete;
}

Node StepParams::swept_macros(const StepSpec& step, const Node& sweep) {
  Node macros = sweep;
  std::erase_if(macros.entries,
                [&](const auto& entry) { return is_swept_parameter(*step.operation, entry.key); });
  return macros;
}

std::optional<Node> StepParams::swept_values(const StepSpec& step, const Param& param) {
  const auto asked =
      std::ranges::find(asked_.rbegin(), asked_.rend(), step.id + "." + param.name, &Setting::name);
  if (asked != asked_.rend())
    return parse_list_setting(option_in(variables_.front_end(), "sweep"), *asked, step.where(param.name),
                              diagnostics_);
  const Node* sweep = step.node.find("sweep");
  const Node* values = sweep != nullptr ? sweep->find_exact(param.name) : nullptr;
  if (values == nullptr || values->is_null() || !is_swept_parameter(*step.operation, param.name))
    return std::nullopt;
  return *values;
}

bool StepParams::read_swept(StepSpec& step, const Param& param, const Node& values) {
  const std::vector<Node> nodes = values.is_list() ? values.items : std::vector{values};
  if (param.names_outputs()) {
    diagnostics_.add(values.where, "'{}' names an output, so it cannot be swept", param.name);
    return false;
  }
  if (nodes.empty() || nodes.size() > max_sweep_combinations) {
    diagnostics_.add(values.where, "a sweep of '{}' takes 1 to {} values, not {}", param.name,
                     max_sweep_combinations, nodes.size());
    return false;
  }
  ParameterSweep sweep{step.id, param.name, values.where, {}};
  for (const Node& node : nodes) {
    StepSpec trial;
    trial.node.where = step.where(param.name);
    trial.operation = step.operation;
    if (!read_one(trial, param, &node)) return false;
    sweep.choices.push_back({"", trial.params.back().second, trial.input_paths});
  }
  const std::vector<std::string> labels = labels_of(nodes, !sweep.choices[0].input_paths.empty());
  for (std::size_t i = 0; i < labels.size(); ++i) sweep.choices[i].label = labels[i];
  step.params.emplace_back(param.name, sweeps_.emplace_back(std::move(sweep)).choices[0].value);
  return true;
}

std::vector<ParameterSweep> StepParams::sweeps_of(const Pipeline& pipeline, const Location& where) {
  std::vector<std::string> names;
  std::vector<std::string> ids;
  for (const PlannedStep& step : pipeline.steps) {
    if (step.is_implied) continue;
    ids.push_back(step.id);
    for (const auto& [name, value] : step.params) names.push_back(step.id + "." + name);
  }
  for (const Setting& setting : asked_) {
    if (contains(names, setting.name)) continue;
    const auto meant =
        std::ranges::find_if(names, [&](const auto& name) { return name.ends_with("." + setting.name); });
    diagnostics_.add(
        where, "{} takes STEP_ID.PARAMETER of a step that runs, not '{}'; {}",
        option_in(variables_.front_end(), "sweep"), setting.name,
        meant != names.end() ? fmt::format("did you mean '{}'?", *meant) : suggest(setting.name, names));
  }
  std::erase_if(sweeps_, [&](const ParameterSweep& sweep) { return !contains(ids, sweep.step); });
  return sweeps_;
}

bool StepParams::read_one(StepSpec& step, const Param& param, const Node* node) {
  if (node != nullptr && variables_.is_broken(*node)) return false;
  if (node == nullptr || node->is_null()) {
    if (param.is_required()) report_missing(step, param, node);
    if (!param.fallback) {
      step.params.emplace_back(param.name, Value());
      return param.optional;
    }
    node = &*param.fallback;
  }
  const auto given = read_param_value(param, *node, diagnostics_);
  if (!given) return false;
  step.params.emplace_back(param.name, given->value);
  step.output_paths.insert(step.output_paths.end(), given->output_paths.begin(), given->output_paths.end());
  bool all_exist = true;
  for (const fs::path& path : given->input_paths)
    all_exist &= check_input_path(step, param, path, node->where);
  return all_exist;
}

bool StepParams::check_input_path(StepSpec& step, const Param& param, const fs::path& path,
                                  const Location& where) {
  std::error_code error;
  const bool exists = fs::exists(path, error);
  // A pattern is for the operation to match, or to refuse.
  if (!exists && path.filename().string().find('*') != std::string::npos) return true;
  step.input_paths.push_back(path);
  if (exists) return true;
  std::vector<std::string> neighbours = param.choices;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), no_folder)) {
    if (neighbours.size() < 10'000) neighbours.push_back(entry.path().filename());
  }
  const std::string guess = suggest(path.filename().string(), neighbours);
  const std::string advice = guess.ends_with('?') ? guess
                             : param.types.size() > 1
                                 ? fmt::format("'{}' is {}", param.name, param.describe_type())
                                 : "check the path";
  diagnostics_.add(where, "{}: {}; {}", path.string(), error ? error.message() : "no such file or folder",
                   advice);
  return false;
}

void StepParams::report_missing(const StepSpec& step, const Param& param, const Node* node) {
  if (node != nullptr && !node->text.empty()) {
    diagnostics_.add(node->where, "the variable '{}' has no value; give it one with {}=...", node->text,
                     setting_in(variables_.front_end(), node->text));
  } else {
    diagnostics_.add(step.where(param.name), "{} needs the parameter '{}': {}", step.operation->name,
                     param.name, param.describe_type());
  }
}

}  // namespace kiln
