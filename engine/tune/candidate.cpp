#include "tune/candidate.hpp"

#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "pipeline/step_runner.hpp"

namespace kiln::tune {
namespace {

MacrosByJob macros_of(const PlannedStep& step) {
  MacrosByJob macros;
  for (const Variant& variant : step.variants) macros[variant.job->name] = variant.macros;
  return macros;
}

}  // namespace

Batch plan_batch(const Space& space, const std::vector<std::size_t>& indices) {
  Batch batch;
  for (const std::size_t index : indices) {
    Candidate& candidate = batch.emplace_back(Candidate{index, {space.variants()[index]}});
    std::optional<PlannedStep> step;
    try {
      step = space.plan(candidate.trial.macros);
    } catch (const Error& error) {
      candidate.trial.check = {Verdict::constraints, error.what()};
      continue;
    }
    const Variant& variant = variant_of(*step, space.job());
    candidate.trial.accuracy = name_of(variant.accuracy);
    candidate.runnable = {macros_of(*step), {}, criterion_for(variant, step->accuracy)};
    candidate.requests = compile_requests(*step, space.query().target.value_or(Target{}));
  }
  return batch;
}

Batch compile_batch(Batch batch, Station& station) {
  std::vector<CompileRequest> requests;
  for (const Candidate& one : batch)
    requests.insert(requests.end(), one.requests.begin(), one.requests.end());
  const std::vector<Compiled> results = station.compile(requests);
  auto result = results.begin();
  for (Candidate& one : batch) {
    for (std::size_t i = 0; i < one.requests.size(); ++i, ++result) {
      one.runnable.binaries.push_back(result->binary);
      if (!result->binary) one.trial.check = {Verdict::compile, result->failure};
    }
  }
  return batch;
}

Runnable make_runnable(const PlannedStep& step, Jit& jit, const Target& target) {
  Runnable runnable{macros_of(step), {}};
  for (const Jit::Outcome& outcome : jit.get_all(compile_requests(step, target))) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    runnable.binaries.push_back(outcome.binary);
  }
  return runnable;
}

// PTX holds names and comments that never reach the device.
std::string signature_of(const Runnable& runnable, const std::string& trace) {
  std::vector<std::string> fields = {trace};
  for (const auto& binary : runnable.binaries)
    fields.insert(fields.end(), {binary->cubin.empty() ? binary->ptx : binary->cubin, binary->host_code});
  return digest_of(fields);
}

}  // namespace kiln::tune
