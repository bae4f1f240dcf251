#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "kiln/value.hpp"

namespace kiln::tune {

/// The T4 format's `invalidity`.
enum class Verdict { correct, correctness, runtime, timeout, compile, constraints };
std::string name_of(Verdict verdict);

/// What one job took in one run of its step.
struct JobCost {
  double seconds = 0;
  double work = 0;
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t local_bytes = 0;
};

/// What came of running a variant.
struct Measurement {
  Verdict verdict = Verdict::correct;
  std::string reason = {};
  std::optional<double> error = {};  ///< Relative L2, where it was compared and is finite.
  std::string trace = {};            ///< A digest of the launches and copies that it queued.
  double seconds = 0;
  std::map<std::string, JobCost> jobs = {};

  [[nodiscard]] bool is_correct() const { return verdict == Verdict::correct; }
  [[nodiscard]] Value to_value() const;
  static Measurement from_value(const Value& value);
};

}  // namespace kiln::tune
