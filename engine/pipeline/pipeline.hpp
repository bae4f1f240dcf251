// A pipeline file, checked and planned: every shape, variant and path is settled, and nothing is written.
#pragma once

#include <compare>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/front_end.hpp"
#include "pipeline/macro_sets.hpp"
#include "pipeline/variables.hpp"
#include "plugin/element_graph.hpp"
#include "plugin/registry.hpp"
#include "plugin/variant.hpp"

namespace kiln {

/// An output of a step.
struct PortId {
  int step = 0;
  std::string port;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the generated comparison with 0 for a pointer.
  auto operator<=>(const PortId&) const = default;
};

/// An element-wise step that also does the work of earlier ones.
struct Fusion {
  Operation operation;  ///< The step's own, with their parameters, and their inputs for their outputs.
  ElementGraph graph;
  Value::List ids;  ///< Of the earlier ones.
};

/// What the pipeline's author wrote for a step, checked against the manifest.
struct StepSpec {
  std::string id;
  Node node;
  Plugin* plugin = nullptr;
  const Operation* operation = nullptr;
  Value::Map params;
  std::vector<std::filesystem::path> input_paths;
  std::vector<std::filesystem::path> output_paths;
  std::map<std::string, PortId> inputs;
  Accuracy accuracy = Accuracy::standard;
  MacrosByJob pinned;
  MacrosByJob sweep;
  std::string macro_set;
  std::optional<std::int64_t> item_limit;  ///< See `Step::item_limit`.
  std::shared_ptr<const Fusion> fusion;
  bool is_copy = false;     ///< Of a step that follows from a swept parameter, for one of its values.
  bool is_implied = false;  ///< Nobody wrote it: it makes an input that a later step's manifest asks for.
  bool is_called = false;   ///< It stands for a function's call, whose messages need not name a step.

  /// An error or a warning, with the step's name before it.
  [[nodiscard]] std::string about(std::string_view message) const;
  /// The place of a key's value, or of the step if it lacks the key.
  [[nodiscard]] const Location& where(std::string_view key = "") const;
  /// Of its outputs, and of the inputs that are connected.
  [[nodiscard]] std::vector<std::string> ragged_ports() const;
};

struct PlannedStep : StepSpec {
  Plan plan;
  std::vector<Variant> variants;  ///< One for each job that the plan uses.
  std::vector<std::string> warnings;
  std::shared_ptr<const ElementGraph> elements = {};  ///< Of an element-wise step.
};

/// What an earlier sweep found for a job. Without macros, there is no such result.
struct Tuned {
  Value::Map macros = {};
  std::string warning = {};
};
using FindTuned = std::function<Tuned(const Job&, const VariantQuery&)>;

struct Pipeline {
  std::filesystem::path path;
  std::string text;
  Value::Map variables;
  std::vector<PlannedStep> steps;
  FindTuned find_tuned = {};
  std::vector<std::string> dropped_ids = {};  ///< Of the steps that `when` and `unless` left out.
  std::vector<std::string> warnings = {};     ///< Those that belong to no step.
  FrontEnd front_end = FrontEnd::command;

  [[nodiscard]] const ArraySpec& spec(const PortId& id) const {
    return steps[id.step].plan.outputs.at(id.port);
  }
  /// The step, and all that feed it.
  [[nodiscard]] std::set<int> ancestry_of(int last) const;
  /// For each step, those that take one of its outputs.
  [[nodiscard]] std::vector<std::set<int>> consumers() const;
};

struct PipelineRequest {
  std::filesystem::path path;
  std::vector<Setting> settings = {};
  /// Unset to check for no device in particular.
  std::optional<Target> target = {};
  FindTuned find_tuned = {};  ///< Unset to use no tuning results.
  /// Lists of values for parameters, each named as STEP_ID.PARAMETER.
  std::vector<Setting> sweeps = {};
  FrontEnd front_end = FrontEnd::command;
};

/// Refuses with every mistake that it finds. The registry must outlive the pipeline.
Pipeline load_pipeline(const PipelineRequest& request, Registry& registry);

/// Plans one step whose inputs come from `earlier`. Mistakes go to `diagnostics`.
std::optional<PlannedStep> plan_step(const StepSpec& spec, const Pipeline& earlier,
                                     const std::optional<Target>& target, Diagnostics& diagnostics);

}  // namespace kiln
