// Choosing and listing the variants of a job. All of it is pure, and needs no device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jit/compile_request.hpp"
#include "kiln/plan.hpp"
#include "plugin/job.hpp"

namespace kiln {

enum class Origin { pinned, tuned, shipped, manifest };
/// As reports spell it.
std::string name_of(Origin origin);

struct Variant {
  const Job* job = nullptr;
  const Kernel* kernel = nullptr;
  Value::Map macros;  ///< Every macro of the kernel, after `KERNEL` where the job names its kernels.
  JobRequest request;
  Accuracy accuracy = Accuracy::exact;
  Origin origin = Origin::manifest;

  /// What the kernel's expressions see before a launch: macros, constants, facts and definitions.
  [[nodiscard]] Value::Map variables() const;
  [[nodiscard]] CompileRequest compile_request(const Target& target, const std::string& macro_set = "") const;
};

struct VariantQuery {
  JobRequest request;
  /// Unset where a pipeline is only checked: no kernel is then passed over.
  std::optional<Target> target = {};
  Accuracy accuracy = Accuracy::standard;
  Value::Map pinned = {};
  Value::Map tuned = {};
};

/// Takes each macro from `pinned`, else `tuned`, else the set shipped for the target, else the manifest.
/// Refuses, with the cause and a way out, if that gives no legal variant of the accuracy asked for.
Variant choose_variant(const Job& job, const VariantQuery& query);

/// Every variant that agrees with `pinned` and runs on the target, whatever its accuracy and constraints.
std::vector<Variant> all_variants(const Job& job, const VariantQuery& query);
/// The first constraint that the variant breaks, if any.
const Formula* broken_constraint(const Variant& variant);
/// Those of `all_variants` that meet their constraints and the accuracy asked for.
std::vector<Variant> legal_variants(const Job& job, const VariantQuery& query);

}  // namespace kiln
