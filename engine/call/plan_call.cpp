#include "call/plan_call.hpp"

#include "call/array_steps.hpp"
#include "call/spelling.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/implied_steps.hpp"
#include "pipeline/outputs.hpp"
#include "pipeline/step_params.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

class CallReader {
 public:
  CallReader(const CallRequest& request, Registry::Found found)
      : request_(request), operation_(*found.operation) {
    step_.id = operation_.name.substr(operation_.name.find('.') + 1);
    // A place that is no file has no folder, so relative paths start at the working one.
    step_.node = node_of(request.params, {operation_.name});
    step_.plugin = found.plugin;
    step_.operation = &operation_;
    step_.is_called = true;
  }

  Pipeline read(const Target& target, const FindTuned& find_tuned) {
    Pipeline pipeline{operation_.name, "", {}, {}, find_tuned};
    pipeline.front_end = FrontEnd::python;
    for (const auto& [port, spec] : request_.inputs) {
      check_input(port, spec);
      step_.inputs[port] = {static_cast<int>(pipeline.steps.size()), std::string(array_port)};
      pipeline.steps.push_back(source_step(step_.plugin, "argument " + port, spec, {}));
    }
    for (const Port& port : operation_.inputs) {
      if (!port.optional && port.from_operation.empty() && !step_.inputs.contains(port.name))
        complain("it needs the input '{}'", port.name);
    }
    read_keys();
    diagnostics_.throw_if_any();
    pipeline.steps.push_back({step_, {}, {}, {}});
    plan_with_implied_steps(pipeline, static_cast<int>(request_.inputs.size()), target, diagnostics_);
    diagnostics_.throw_if_any();
    check_output_paths(pipeline.steps.back());
    diagnostics_.throw_if_any();
    return pipeline;
  }

 private:
  template <class... Args>
  void complain(fmt::format_string<Args...> format, Args&&... args) {
    diagnostics_.add(step_.where(), format, std::forward<Args>(args)...);
  }

  // The planner checks this too, but advises on steps and files.
  void check_input(const std::string& name, const ArraySpec& spec) {
    const Port* port = find_named(operation_.inputs, name);
    if (port == nullptr)
      return complain("it has no input '{}'; {}", name, suggest(name, names_of(operation_.inputs)));
    std::vector<std::string> allowed;
    if (port->is_ragged != spec.is_ragged) {
      allowed.emplace_back(port->is_ragged ? "a ragged array" : "a dense array");
    } else if (!port->dtypes.empty() && !contains(port->dtypes, spec.dtype)) {
      for (const DType dtype : port->dtypes) allowed.emplace_back(name_of(dtype));
    } else if (!port->ranks.empty() && !contains(port->ranks, spec.rank())) {
      for (const int rank : port->ranks) allowed.push_back(fmt::format("{}-D", rank));
    }
    if (allowed.empty()) return;
    complain("'{}' must be {}, not {}", name,
             allowed.size() > 2 ? "one of " + join(allowed) : join(allowed, " or "), spec.to_string());
  }

  void read_keys() {
    std::vector<std::string> keys = names_of(operation_.params);
    keys.insert(keys.end(), {"macros", "accuracy"});
    const Fields fields(step_.node, "a call", keys, diagnostics_);
    if (const auto accuracy = fields.choice("accuracy", accuracy_names))
      step_.accuracy = static_cast<Accuracy>(*accuracy);
    if (const Node* macros = fields.get("macros")) {
      step_.pinned = MacroSets({}, fs::path()).read_pins(*macros, operation_, diagnostics_);
      step_.macro_set = macros->text;
    }
    const std::vector<Setting> no_settings;
    StepParams(no_settings, Variables({}, no_settings, FrontEnd::python, step_.where(), diagnostics_),
               diagnostics_)
        .read(step_);
  }

  void check_output_paths(const PlannedStep& step) {
    PathClaims claims;
    for (const fs::path& path : step.input_paths) claims.add_input(path);
    for (const fs::path& path : step.output_paths) {
      if (const auto problem = claims.add_output(path)) complain("{}", *problem);
    }
  }

  const CallRequest& request_;
  const Operation& operation_;
  StepSpec step_;
  Diagnostics diagnostics_;
};

}  // namespace

Pipeline plan_call(const CallRequest& request, Registry::Found found, const Target& target,
                   const FindTuned& find_tuned) {
  return CallReader(request, found).read(target, find_tuned);
}

}  // namespace kiln
