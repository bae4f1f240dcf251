#include "pipeline/resume/choices.hpp"

#include "kiln/error.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

Value choice_of(const PlannedStep& step) {
  Value::Map jobs;
  for (const Variant& variant : step.variants) {
    jobs.emplace_back(variant.job->name,
                      Value::Map{{"macros", variant.macros}, {"origin", name_of(variant.origin)}});
  }
  return Value::Map{{"item_limit", step.item_limit ? Value(*step.item_limit) : Value()}, {"jobs", jobs}};
}

void plan_as_chosen(PlannedStep& step, const Value& choice, const Pipeline& pipeline, const Target& target) {
  if (to_compact_json(choice_of(step)) == to_compact_json(choice)) return;
  StepSpec spec = step;
  const Value& limit = member(choice, "item_limit");
  const Value::Map& jobs = member(choice, "jobs").as_map();
  spec.item_limit = limit.is_null() ? std::nullopt : std::optional(limit.as_int());
  for (const auto& [job, chosen] : jobs) spec.pinned[job] = member(chosen, "macros").as_map();
  Diagnostics diagnostics;
  std::optional<PlannedStep> planned = plan_step(spec, pipeline, target, diagnostics);
  diagnostics.throw_if_any();
  PlannedStep& result = planned.value();
  result.pinned = step.pinned;
  for (Variant& variant : result.variants) {
    const Value* chosen = find(jobs, variant.job->name);
    for (const Origin origin : {Origin::tuned, Origin::shipped, Origin::manifest}) {
      if (chosen != nullptr && member(*chosen, "origin") == name_of(origin)) variant.origin = origin;
    }
  }
  step = std::move(result);
}

// Ports that nothing uses do not count, so that a later version may add some.
std::string cuts_of(const Pipeline& pipeline, const Pass& pass, const PassStep& member) {
  const Split* split = split_of(pipeline, member);
  if (split == nullptr) return "whole";
  std::vector<std::string> cuts;
  for (const auto& [port, axis] : split->axes) {
    if (pipeline.steps[member.step].inputs.contains(port) || is_used(pipeline, pass, {member.step, port}))
      cuts.push_back(fmt::format("{}={}", port, axis));
  }
  return join(cuts, ",");
}

}  // namespace

std::string choices_of(const Pipeline& pipeline) {
  Value::List steps;
  for (const PlannedStep& step : pipeline.steps) steps.push_back(choice_of(step));
  return to_compact_json(steps);
}

void adopt_choices(Pipeline& pipeline, const std::string& choices, const Target& target) {
  const Value steps = from_json(choices);
  for (std::size_t i = 0; i < pipeline.steps.size(); ++i)
    plan_as_chosen(pipeline.steps[i], steps.as_list().at(i), pipeline, target);
}

void adopt_remaining_choices(Pipeline& pipeline, const std::string& choices, const Target& target) {
  const Value steps = from_json(choices);
  for (std::size_t i = 0; i < pipeline.steps.size(); ++i) {
    try {
      plan_as_chosen(pipeline.steps[i], steps.as_list().at(i), pipeline, target);
    } catch (const Error& error) {
      if (error.status() != Status::bad_input) throw;
    }
  }
}

std::string outline_of(const Pipeline& pipeline, const std::vector<Pass>& passes) {
  std::string outline;
  for (const Pass& pass : passes) {
    outline += fmt::format("[{}, {})", pass.items.begin, pass.items.end);
    for (const PassStep& member : pass.steps)
      outline += fmt::format(" {}({})", member.step, cuts_of(pipeline, pass, member));
    for (const PortId& port : pass.kept) {
      const ArraySpec& spec = pipeline.spec(port);
      outline += fmt::format(" {}.{}:{}", port.step, port.port, name_of(spec.dtype));
      for (const std::int64_t size : spec.is_ragged ? Shape() : spec.shape())
        outline += fmt::format(",{}", size);
    }
    outline += '\n';
  }
  return outline;
}

}  // namespace kiln
