#include <algorithm>
#include <new>
#include <utility>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln {
namespace {

/// A refusal that belongs to one key of the step.
class KeyError : public Error {
 public:
  KeyError(std::string_view key, const std::string& message) : Error(Status::bad_input, message), key_(key) {}
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

class StepView : public Step {
 public:
  StepView(PlannedStep& step, const Pipeline& earlier, const std::optional<Target>& target)
      : step_(step), earlier_(earlier), target_(target) {}

  [[nodiscard]] const Value& param(std::string_view name) const override {
    const Value* value = find(step_.params, name);
    if (value == nullptr) fail("the manifest declares no parameter '{}'", name);
    return *value;
  }

  [[nodiscard]] bool has_input(std::string_view port) const override {
    return step_.inputs.contains(std::string(port));
  }

  [[nodiscard]] const ArraySpec& input(std::string_view port) const override {
    if (!has_input(port)) fail("the input '{}' is not connected", port);
    return earlier_.spec(step_.inputs.at(std::string(port)));
  }

  [[nodiscard]] std::optional<std::int64_t> item_limit() const override { return step_.item_limit; }

  Value::Map use(std::string_view name, const JobRequest& request) override {
    const auto& jobs = step_.operation->jobs;
    const auto job =
        std::find_if(jobs.begin(), jobs.end(), [&](const auto& one) { return one->name == name; });
    if (job == jobs.end()) fail("the manifest does not list the job '{}' for this operation", name);
    VariantQuery query{request, target_, step_.accuracy};
    if (const auto pins = step_.pinned.find(name); pins != step_.pinned.end()) query.pinned = pins->second;
    if (earlier_.find_tuned) {
      Tuned tuned = earlier_.find_tuned(**job, query);
      query.tuned = std::move(tuned.macros);
      if (!tuned.warning.empty()) warn(std::move(tuned.warning));
    }
    std::erase_if(step_.variants, [&](const Variant& variant) { return variant.job == job->get(); });
    try {
      return step_.variants.emplace_back(choose_variant(**job, query)).macros;
    } catch (const Error& error) {
      throw KeyError("macros", error.what());
    }
  }

  void also_reads(const std::filesystem::path& path) override { step_.input_paths.push_back(path); }

  [[noreturn]] void refuse_param(std::string_view name, const std::string& message) const override {
    throw KeyError(name, message);
  }

  void warn(std::string message) override { step_.warnings.push_back(std::move(message)); }

 private:
  PlannedStep& step_;
  const Pipeline& earlier_;
  const std::optional<Target>& target_;
};

void check_input(const Port& port, const ArraySpec& spec, const StepSpec& producer) {
  const auto mismatch = [&](const std::vector<std::string>& allowed, const std::string& advice) {
    refuse("the input '{}' must be {}, but step '{}' gives {}; {}", port.name, join(allowed, " or "),
           producer.id, spec.to_string(), advice);
  };
  if (port.is_ragged != spec.is_ragged) {
    mismatch({port.is_ragged ? "a ragged array (lists of any length)" : "a dense array"},
             "check the step's 'inputs'");
  }
  std::vector<std::string> allowed;
  if (!port.dtypes.empty() && !contains(port.dtypes, spec.dtype)) {
    for (const DType dtype : port.dtypes) allowed.emplace_back(name_of(dtype));
    const bool can_convert = find_named(producer.operation->params, "dtype") != nullptr;
    mismatch(allowed,
             can_convert ? fmt::format("add 'dtype: {}' to that step", allowed[0]) : "convert it first");
  }
  if (!port.ranks.empty() && !contains(port.ranks, spec.rank())) {
    for (const int rank : port.ranks) allowed.push_back(fmt::format("{}-D", rank));
    mismatch(allowed, "check the file, or the step's 'inputs'");
  }
}

void check_output(const Port& port, ArraySpec spec) {
  if (port.is_ragged != spec.is_ragged)
    fail("its plan and its manifest disagree on whether the output '{}' is ragged", port.name);
  if (spec.is_ragged) {
    if (spec.rank() < 2) fail("the ragged output '{}' needs an axis of items and one of rows", port.name);
    // It is never in memory whole, so only its count of items and one item must be possible.
    spec.axes[0].size = std::min<std::int64_t>(element_count({spec.axes[0].size}), 1);
  }
  static_cast<void>(spec.bytes());  // Refuses impossible shapes.
}

void check_ragged_splits(const PlannedStep& step) {
  const auto& splits = step.plan.splits;
  for (const std::string& port : step.ragged_ports()) {
    const auto suits = [&](const Split& split) {
      return split.axes.contains(port) && split.axes.at(port) == 0 && split.halo == 0 && !split.sample &&
             !split.reach;
    };
    if (splits.empty() || !std::all_of(splits.begin(), splits.end(), suits))
      fail("its plan must cut the ragged port '{}' along axis 0, with no halo, reach or sample", port);
  }
}

void make_plan(PlannedStep& step, Step& view) {
  if (step.fusion) {
    step.elements = {step.fusion, &step.fusion->graph};
    step.plan = step.elements->plan(view, step.fusion->ids);
    return;
  }
  step.plan = step.plugin->plan(*step.operation, view);
  if (step.plan.element_wise.has_value() != step.operation->is_element_wise)
    fail("its plan and its manifest disagree on whether it is element-wise");
  if (!step.plan.element_wise) return;
  step.elements = std::make_shared<const ElementGraph>(*step.operation, view, step.plan,
                                                       std::exchange(step.warnings, {}));
  step.plan = step.elements->plan(view);
}

// The size of the axes that a split cuts; with a reach, of the outputs'.
std::optional<std::int64_t> checked_extent(const Plan& plan, const Split& split, const Step& view) {
  if (split.reach && (!split.reach.needs || !split.reach.most || split.halo != 0 || split.sample))
    fail("its plan has a reach that lacks a function, or stands beside a halo or a sample");
  std::optional<std::int64_t> extent;
  std::optional<std::int64_t> reached_extent;
  for (const auto& [port, axis] : split.axes) {
    const bool is_output = plan.outputs.contains(port);
    const ArraySpec& spec = is_output ? plan.outputs.at(port) : view.input(port);
    if (axis < 0 || axis >= spec.rank()) fail("its plan cuts '{}' along the absent axis {}", port, axis);
    if (split.sample && is_output) fail("its plan cuts the output '{}' of a sample", port);
    auto& size = split.reach && !is_output ? reached_extent : extent;
    if (size && *size != spec.axes[axis].size) fail("its plan cuts axes of different sizes together");
    size = spec.axes[axis].size;
  }
  return extent;
}

// A plugin's mistakes would otherwise surface as wrong memory accesses.
void check_plan(PlannedStep& step, const Step& view) {
  Plan& plan = step.plan;
  if (!plan.start) fail("its plan has no 'start' function");
  for (const Port& port : step.operation->outputs) {
    if (!plan.outputs.contains(port.name)) fail("its plan lacks the output '{}'", port.name);
    check_output(port, plan.outputs[port.name]);
  }
  check_ragged_splits(step);
  for (Split& split : plan.splits) {
    std::erase_if(split.axes, [&](const auto& entry) {
      return find_named(step.operation->inputs, entry.first) != nullptr && !view.has_input(entry.first);
    });
    const std::optional<std::int64_t> extent = checked_extent(plan, split, view);
    for (const std::string& port : split.early_outputs) {
      if (!plan.outputs.contains(port) || split.axes.contains(port))
        fail("its plan calls '{}' an early output, but it is cut or is no output", port);
    }
    const Range sample = split.sample.value_or(Range{});
    if (split.sample.has_value() != plan.splits[0].sample.has_value())
      fail("its plan mixes splits with and without a sample");
    if (!extent || split.halo < 0 || split.granule < 1 || sample.begin < 0 || sample.size() < 0 ||
        sample.end > *extent) {
      fail("its plan has a malformed split");
    }
  }
}

}  // namespace

std::optional<PlannedStep> plan_step(const StepSpec& spec, const Pipeline& earlier,
                                     const std::optional<Target>& target, Diagnostics& diagnostics) {
  PlannedStep step{spec, {}, {}, {}};
  StepView view(step, earlier, target);
  try {
    for (const auto& [port, source] : step.inputs) {
      check_input(*find_named(step.operation->inputs, port), earlier.spec(source),
                  earlier.steps[source.step]);
    }
    make_plan(step, view);
    check_plan(step, view);
    return step;
  } catch (const KeyError& error) {
    diagnostics.add(spec.where(error.key()), "{}", spec.about(error.what()));
  } catch (const Error& error) {
    diagnostics.add(spec.where(), "{}", spec.about(error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    diagnostics.add(spec.where(), "{}", spec.about(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(Status::out_of_memory, spec.where().describe(spec.about("out of host memory")));
  } catch (const std::exception& error) {
    fail("{}", spec.where().describe(spec.about(fmt::format("its plugin failed: {}", error.what()))));
  }
  return std::nullopt;
}

}  // namespace kiln
