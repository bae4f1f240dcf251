#include "pipeline/resume/choices.hpp"

#include "kiln/error.hpp"
#include "kiln/json.hpp"

namespace kiln {
namespace {

Value choice_of(const PlannedStep& step) {
  Value::Map jobs;
  for (const Variant& variant : step.variants) jobs.emplace_back(variant.job->name, variant.macros);
  Value::List origins;
  for (const Variant& variant : step.variants) origins.emplace_back(static_cast<int>(variant.origin));
  return Value::Map{{"item_limit", step.item_limit ? Value(*step.item_limit) : Value()},
                    {"jobs", jobs},
                    {"origins", origins}};
}

PlannedStep plan_as_chosen(const PlannedStep& step, const Value& choice, const Pipeline& pipeline,
                           const Target& target) {
  StepSpec spec = step;
  const Value& limit = member(choice, "item_limit");
  spec.item_limit = limit.is_null() ? std::nullopt : std::optional(limit.as_int());
  for (const auto& [job, macros] : member(choice, "jobs").as_map()) spec.pinned[job] = macros.as_map();
  Diagnostics diagnostics;
  std::optional<PlannedStep> planned = plan_step(spec, pipeline, target, diagnostics);
  diagnostics.throw_if_any();
  PlannedStep& result = planned.value();
  result.pinned = step.pinned;
  const Value::List& origins = member(choice, "origins").as_list();
  for (std::size_t i = 0; i < std::min(origins.size(), result.variants.size()); ++i)
    result.variants[i].origin = static_cast<Origin>(origins[i].as_int());
  return std::move(result);
}

}  // namespace

std::string choices_of(const Pipeline& pipeline) {
  Value::List steps;
  for (const PlannedStep& step : pipeline.steps) steps.push_back(choice_of(step));
  return to_compact_json(steps);
}

void adopt_choices(Pipeline& pipeline, const std::string& choices, const Target& target) {
  const Value steps = from_json(choices);
  for (std::size_t i = 0; i < pipeline.steps.size(); ++i) {
    const Value& choice = steps.as_list().at(i);
    if (to_compact_json(choice_of(pipeline.steps[i])) != to_compact_json(choice))
      pipeline.steps[i] = plan_as_chosen(pipeline.steps[i], choice, pipeline, target);
  }
}

std::string outline_of(const std::vector<Pass>& passes) {
  std::string outline;
  for (const Pass& pass : passes) {
    for (const PassStep& member : pass.steps) outline += fmt::format("{}/{} ", member.step, member.split);
    outline += fmt::format("[{}, {})\n", pass.items.begin, pass.items.end);
  }
  return outline;
}

}  // namespace kiln
