#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/fields.hpp"
#include "sampling/chains.hpp"
#include "sampling/sampling.hpp"

namespace kiln::genetics {
namespace {

Unknown read_unknown(const Fields& fields) {
  const Unknown unknown{fields.number("start", 0), fields.number("step", 1), fields.number("min", -HUGE_VAL),
                        fields.number("max", HUGE_VAL)};
  if (unknown.step <= 0) fields.reject("needs a 'step' above 0");
  if (unknown.least >= unknown.greatest) fields.reject("needs a 'min' below its 'max'");
  if (unknown.start < unknown.least || unknown.start > unknown.greatest)
    fields.reject("needs a 'start' between its 'min' and its 'max'");
  return unknown;
}

}  // namespace

Plan plan_metropolis(Step& step) {
  constexpr std::size_t most_parameters = 32;
  const Value& list = step.param("parameters");
  if (!list.is_list() || list.as_list().empty() || list.as_list().size() > most_parameters) {
    step.refuse_param("parameters", fmt::format("expected a list of 1 to {} {{name, start, step, min, max}}",
                                                most_parameters));
  }
  std::vector<std::string> names;
  std::vector<Unknown> unknowns;
  for (const Value& entry : list.as_list()) {
    const Value* name = entry.is_map() ? find(entry.as_map(), "name") : nullptr;
    if (name == nullptr || std::ranges::count(names, name->to_string()) > 0) {
      step.refuse_param(
          "parameters",
          fmt::format("each parameter is a mapping with a 'name' of its own, unlike {}", entry.to_string()));
    }
    names.push_back(name->to_string());
    unknowns.push_back(read_unknown({step,
                                     "parameters",
                                     fmt::format("'{}'", names.back()),
                                     entry,
                                     {"name", "start", "step", "min", "max"}}));
  }
  const MetropolisChains chains(step, "metropolis", names, {{"MODEL_SOURCE", step.path("model").string()}});

  Plan plan;
  plan.outputs["trace"] = chains.trace_spec();
  plan.scratch_bytes = [chains](int, std::int64_t) { return chains.scratch_bytes(); };
  plan.start = for_each_slab([chains, unknowns](Context& context, const Slab& slab) {
    const ArrayView data =
        slab.inputs.contains("data") ? slab.input("data") : ArrayView{.shape = {0}, .offset = {0}};
    publish_trace(context, chains.run(context, unknowns, data.data, data.elements(), slab.output("trace")),
                  chains.files());
  });
  return plan;
}

}  // namespace kiln::genetics
