#include "pipeline/implied_steps.hpp"

#include <map>

#include "core/named.hpp"

namespace kiln {
namespace {

Value default_of(const Param& param, Diagnostics& diagnostics) {
  const auto given = param.fallback ? read_param_value(param, *param.fallback, diagnostics) : std::nullopt;
  return given ? given->value : Value();
}

bool is_to_be_implied(const StepSpec& step, const Port& port, Diagnostics& diagnostics) {
  if (port.from_operation.empty() || step.inputs.contains(port.name)) return false;
  if (port.when && !port.when->holds(step.params)) return false;
  return port.unless.empty() || *find(step.params, port.unless) ==
                                    default_of(*find_named(step.operation->params, port.unless), diagnostics);
}

class Implier {
 public:
  Implier(Pipeline& pipeline, int index, const std::optional<Target>& target, Diagnostics& diagnostics)
      : pipeline_(pipeline),
        index_(index),
        written_(pipeline.steps[index]),
        target_(target),
        diagnostics_(diagnostics) {}

  int plan() {
    StepSpec spec = written_;
    if (auto planned = complete_and_plan(spec)) pipeline_.steps[index_] = std::move(*planned);
    return index_;
  }

 private:
  std::optional<PlannedStep> complete_and_plan(StepSpec& spec) {
    for (const Port& port : spec.operation->inputs) {
      if (!is_to_be_implied(spec, port, diagnostics_)) continue;
      const std::optional<int> origin = step_of(port.from_operation);
      if (!origin) return std::nullopt;
      spec.inputs[port.name] = {*origin, port.from_output};
    }
    return plan_step(spec, pipeline_, target_, diagnostics_);
  }

  // One step serves all inputs that name its operation.
  std::optional<int> step_of(const std::string& operation) {
    if (inserted_.contains(operation)) return inserted_.at(operation);
    std::optional<StepSpec> spec = spec_of(*find_named(written_.plugin->manifest().operations, operation));
    std::optional<PlannedStep> planned = spec ? complete_and_plan(*spec) : std::nullopt;
    if (!planned) return std::nullopt;
    pipeline_.steps.insert(pipeline_.steps.begin() + index_, std::move(*planned));
    return inserted_[operation] = index_++;
  }

  // It gets the written step's inputs and parameters of the same names.
  std::optional<StepSpec> spec_of(const Operation& operation) {
    StepSpec spec;
    spec.id = written_.id + operation.name.substr(operation.name.find('.'));
    spec.node = written_.node;
    spec.plugin = written_.plugin;
    spec.operation = &operation;
    spec.accuracy = written_.accuracy;
    spec.is_copy = written_.is_copy;
    spec.is_implied = true;
    for (const Port& port : operation.inputs) {
      if (written_.inputs.contains(port.name)) {
        spec.inputs[port.name] = written_.inputs.at(port.name);
      } else if (!port.optional && port.from_operation.empty()) {
        return report_lack(operation, "input", port.name);
      }
    }
    for (const Param& param : operation.params) {
      const Value* given = param.names_outputs() ? nullptr : find(written_.params, param.name);
      const Value value = given != nullptr && !given->is_null() ? *given : default_of(param, diagnostics_);
      if (value.is_null() && param.is_required()) return report_lack(operation, "parameter", param.name);
      spec.params.emplace_back(param.name, value);
    }
    return spec;
  }

  std::nullopt_t report_lack(const Operation& implied, std::string_view kind, const std::string& name) {
    diagnostics_.add(written_.where(), "step '{}' first runs {}, which needs the {} '{}'", written_.id,
                     implied.name, kind, name);
    return std::nullopt;
  }

  Pipeline& pipeline_;
  int index_;  // Of the written step.
  const StepSpec written_;
  const std::optional<Target>& target_;
  Diagnostics& diagnostics_;
  std::map<std::string, int> inserted_;
};

}  // namespace

int plan_with_implied_steps(Pipeline& pipeline, int index, const std::optional<Target>& target,
                            Diagnostics& diagnostics) {
  return Implier(pipeline, index, target, diagnostics).plan();
}

}  // namespace kiln
