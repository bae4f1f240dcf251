#include "tune/measurement.hpp"

#include <algorithm>
#include <array>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

constexpr std::array<std::string_view, 6> verdict_names = {"correct", "correctness", "runtime",
                                                           "timeout", "compile",     "constraints"};

}  // namespace

std::string name_of(Verdict verdict) {
  return std::string(verdict_names.at(static_cast<std::size_t>(verdict)));
}

Value Measurement::to_value() const {
  Value::Map costs;
  for (const auto& [job, cost] : jobs) {
    costs.emplace_back(job, Value::Map{{"seconds", cost.seconds},
                                       {"work", cost.work},
                                       {"registers", cost.registers},
                                       {"shared_bytes", cost.shared_bytes},
                                       {"local_bytes", cost.local_bytes}});
  }
  return Value::Map{{"verdict", name_of(verdict)},
                    {"reason", reason},
                    {"error", error ? *error : Value()},
                    {"trace", trace},
                    {"seconds", seconds},
                    {"jobs", costs}};
}

Measurement Measurement::from_value(const Value& value) {
  const auto* name = std::ranges::find(verdict_names, member(value, "verdict").as_string());
  if (name == verdict_names.end()) fail("unknown verdict");
  Measurement measurement{.verdict = static_cast<Verdict>(name - verdict_names.begin()),
                          .reason = member(value, "reason").as_string(),
                          .trace = member(value, "trace").as_string(),
                          .seconds = member(value, "seconds").as_number()};
  measurement.error = member(value, "error").as<std::optional<double>>();
  for (const auto& [job, cost] : member(value, "jobs").as_map()) {
    measurement.jobs[job] = {member(cost, "seconds").as_number(), member(cost, "work").value_or(0.0),
                             member(cost, "registers").as_int(), member(cost, "shared_bytes").as_int(),
                             member(cost, "local_bytes").as_int()};
  }
  return measurement;
}

}  // namespace kiln::tune
