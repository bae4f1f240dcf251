#include "author/heats.hpp"

#include <algorithm>

#include "author/covering_sample.hpp"
#include "core/named.hpp"
#include "jit/macros.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/step_runner.hpp"
#include "tune/space.hpp"

namespace kiln::author {
namespace {

// The step's other jobs count too, in the name and in the tolerance.
Contestant contestant_for(PlannedStep step) {
  tune::Runnable runnable{{}, {}, {tune::bound_of(Accuracy::exact), false, true}};
  std::vector<std::string> parts;
  for (const Variant& variant : step.variants) {
    const tune::Criterion own = tune::criterion_for(variant, step.accuracy);
    tune::Criterion& all = runnable.criterion;
    all = runnable.macros.empty()
              ? own
              : tune::Criterion{std::max(all.tolerance, own.tolerance), all.is_bitwise && own.is_bitwise,
                                all.integers_are_bitwise && own.integers_are_bitwise};
    runnable.macros[variant.job->name] = variant.macros;
    if (!variant.macros.empty())
      parts.push_back((step.variants.size() > 1 ? variant.job->name + ": " : "") +
                      describe_macros(variant.macros));
  }
  return {join(parts, "; "), std::move(step), std::move(runnable)};
}

Heat plan_heat(const Pipeline& pipeline, int step, const Job& job, const Target& target, std::size_t most) {
  const tune::Space space(pipeline, step, job, target);
  const std::vector<Value::Map>& variants = space.variants();
  const Value::Map reference = tune::variant_of(space.plan_reference(), job).macros;
  std::vector<std::size_t> first = space.favourites();
  if (const std::size_t index = std::ranges::find(variants, reference) - variants.begin();
      index < variants.size()) {
    std::erase(first, index);
    first.insert(first.begin(), index);
  }
  Heat heat{&job, {}, variants.size(), variants.size() > most};
  for (const std::size_t index : covering_sample(variants, first, most)) {
    try {
      heat.contestants.push_back(contestant_for(space.plan(variants[index])));
    } catch (const Error& error) {
      // An operation may refuse a variant, as a constraint does.
      if (error.status() != Status::bad_input || heat.contestants.empty()) throw;
    }
  }
  return heat;
}

}  // namespace

std::vector<Heat> plan_heats(Pipeline pipeline, const Target& target, std::size_t most_variants) {
  const int last = static_cast<int>(pipeline.steps.size()) - 1;
  if (pipeline.steps.back().variants.empty()) return {{nullptr, {contestant_for(pipeline.steps.back())}}};

  std::vector<const Job*> jobs;
  std::vector<PlannedStep> users;  // For each job, a step that has it.
  const auto note_jobs = [&](const PlannedStep& step) {
    for (const Variant& variant : step.variants) {
      if (contains(jobs, variant.job)) continue;
      jobs.push_back(variant.job);
      users.push_back(step);
    }
  };
  note_jobs(pipeline.steps.back());
  std::vector<Heat> heats;
  while (heats.size() < jobs.size()) {
    pipeline.steps.back() = users[heats.size()];
    heats.push_back(plan_heat(pipeline, last, *jobs[heats.size()], target, most_variants));
    for (const Contestant& contestant : heats.back().contestants) note_jobs(contestant.step);
  }
  return heats;
}

std::vector<std::string> compile_heat(Heat& heat, Engine& engine, const Target& target) {
  std::vector<CompileRequest> requests;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < heat.contestants.size(); ++i) {
    for (CompileRequest& request : compile_requests(heat.contestants[i].step, target))
      requests.push_back(std::move(request));
    owners.resize(requests.size(), i);
  }
  const std::vector<Jit::Outcome> outcomes = engine.jit().get_all(requests);
  engine.throw_if_interrupted();
  std::vector<std::string> complaints(heat.contestants.size());
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    heat.contestants[owners[i]].runnable.binaries.push_back(outcomes[i].binary);
    try {
      if (outcomes[i].error) std::rethrow_exception(outcomes[i].error);
    } catch (const Error& error) {
      const std::string message = error.what();
      if (error.status() != Status::compile && error.status() != Status::bad_input) throw;
      // The first line names the variant, and would keep equal complaints apart.
      complaints[owners[i]] =
          error.status() == Status::compile
              ? "it does not compile:" + message.substr(std::min(message.find('\n'), message.size()))
              : message;
    }
  }
  return complaints;
}

}  // namespace kiln::author
