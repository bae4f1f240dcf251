#include "core/system.hpp"
#include "kiln/json.hpp"
#include "tune/reports.hpp"
#include "tune/statistics.hpp"

namespace kiln::tune {
namespace {

Value::List measurements_of(const Sweep& sweep, const Trial& trial) {
  Value::List measurements;
  const auto add = [&](const char* name, const Value& value, const std::string& unit) {
    measurements.emplace_back(Value::Map{{"name", name}, {"value", value}, {"unit", unit}});
  };
  if (trial.check.is_correct()) {
    add("time", 1e3 * median(trial.seconds), "ms");
    add("spread", 1e3 * spread(trial.seconds), "ms");
    add("job_time", 1e3 * median(trial.job_seconds), "ms");
    add("throughput", sweep.throughput(trial), sweep.throughput_unit());
  }
  if (trial.check.error) add("error", *trial.check.error, "");
  if (!trial.check.jobs.empty()) {
    const JobCost& cost = sweep.cost_of(trial);
    add("registers", cost.registers, "");
    add("shared_memory", cost.shared_bytes, "B");
    add("local_memory", cost.local_bytes, "B");
  }
  return measurements;
}

Value result_of(const Sweep& sweep, const Trial& trial) {
  const bool is_correct = trial.check.is_correct();
  std::vector<double> milliseconds = is_correct ? trial.seconds : std::vector<double>{};
  for (double& time : milliseconds) time *= 1e3;
  return Value::Map{{"configuration", trial.macros},
                    {"times", Value::Map{{"runtimes", Value::list_of(milliseconds)}}},
                    {"correctness", is_correct ? 1 : 0},
                    {"invalidity", name_of(trial.check.verdict)},
                    {"measurements", measurements_of(sweep, trial)},
                    {"objectives", Value::List{"time"}},
                    {"step", sweep.step},
                    {"job", sweep.job},
                    {"accuracy", trial.accuracy},
                    {"reason", trial.check.reason},
                    {"default", trial.is_default},
                    {"winner", trial.is_winner},
                    {"tie", trial.is_tied},
                    {"member", trial.member},
                    {"same_as", trial.same_as ? *trial.same_as : Value()}};
}

Value description_of(const Sweep& sweep) {
  const Trial* winner = sweep.winner();
  return Value::Map{{"step", sweep.step},
                    {"job", sweep.job},
                    {"accuracy", sweep.accuracy},
                    {"slab", sweep.slab},
                    {"reference", sweep.reference},
                    {"legal_variants", sweep.legal_variants},
                    {"tried_variants", sweep.tried_variants},
                    {"resumed_variants", sweep.resumed_variants},
                    {"idle_macros", Value::list_of(sweep.idle_macros)},
                    {"winner", winner != nullptr ? winner->macros : Value()},
                    {"failure", sweep.failure}};
}

}  // namespace

std::string to_t4(const Results& results) {
  Value::List sweeps;
  Value::List entries;
  for (const Sweep& sweep : results.sweeps) {
    sweeps.push_back(description_of(sweep));
    for (const Trial& trial : sweep.trials) entries.push_back(result_of(sweep, trial));
  }
  return to_json(Value::Map{{"schema_version", "1.0.0"},
                            {"metadata", Value::Map{{"timeunit", "milliseconds"},
                                                    {"kiln", std::string(version())},
                                                    {"pipeline", results.pipeline},
                                                    {"device", results.device},
                                                    {"compiler", results.compiler},
                                                    {"members", Value::list_of(results.members)},
                                                    {"sweeps", sweeps}}},
                            {"results", entries}});
}

}  // namespace kiln::tune
