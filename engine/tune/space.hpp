// The variants of one job that a sweep may try, and the step that each of them makes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace kiln::tune {

class Space {
 public:
  /// Of the values that the step leaves open, before constraints. A larger space is refused.
  static constexpr int max_combinations = 1'000'000;

  struct Excluded {
    Value::Map macros;
    std::string reason;
  };

  /// The step's other jobs take what a run of `pipeline` would give them. The pipeline must outlive the
  /// space.
  Space(const Pipeline& pipeline, int step, const Job& job, const Target& target);

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const VariantQuery& query() const { return query_; }
  /// The first is the default, which a run would use if the job had never been tuned.
  [[nodiscard]] const std::vector<Value::Map>& variants() const { return variants_; }
  /// The default, the stored winner, the shipped sets and each kernel's default, by index.
  [[nodiscard]] const std::vector<std::size_t>& favourites() const { return favourites_; }
  /// The stored winner, or else the default: what a run uses now.
  [[nodiscard]] std::size_t incumbent() const { return incumbent_; }
  /// Those that break a constraint, or are less accurate than the step asks.
  [[nodiscard]] const std::vector<Excluded>& excluded() const { return excluded_; }
  /// A few variants among which each macro takes each of its values, with the others low and high.
  [[nodiscard]] std::vector<std::size_t> extremes() const;

  /// Refuses what the operation cannot plan.
  [[nodiscard]] PlannedStep plan(const Value::Map& macros) const;
  /// The manifest's reference variant, whatever its class; else the default.
  [[nodiscard]] PlannedStep plan_reference() const;

 private:
  [[nodiscard]] PlannedStep plan(const Value::Map& pinned, Accuracy accuracy) const;
  /// Pins the kernel, and the macros that the step's `sweep` lists leave alone. Unset if it is not swept.
  [[nodiscard]] std::optional<VariantQuery> query_for(const Kernel& kernel, const Value::Map& lists) const;
  void add_kernels(const Value::Map& lists);
  void add_variant(Variant variant);
  void add_favourite(const Value::Map& macros, bool may_be_new);

  Pipeline pipeline_;  // Its look-up passes over this job.
  int step_;
  const Job& job_;
  VariantQuery query_;
  std::vector<Value::Map> variants_;
  std::vector<std::size_t> favourites_;
  std::size_t incumbent_ = 0;
  std::vector<Excluded> excluded_;
};

/// The step's variant of the job. Refuses a plan that does not use the job.
const Variant& variant_of(const PlannedStep& step, const Job& job);

/// Plans the step again, as `pipeline` would now. Refuses what the operation refuses.
PlannedStep replan(const StepSpec& spec, const Pipeline& pipeline, const Target& target);

}  // namespace kiln::tune
