#pragma once

#include <string>
#include <vector>

#include "author/case_check.hpp"

namespace kiln::author {

/// The variants of one job that a case is to try, the reference first. They are not yet compiled.
struct Heat {
  const Job* job = nullptr;  ///< Null for an operation on the host.
  std::vector<Contestant> contestants = {};
  std::size_t legal_variants = 0;
  bool is_sample = false;
};

/// One for each job that the pipeline's last step, or any of the variants in these heats, uses.
std::vector<Heat> plan_heats(Pipeline pipeline, const Target& target, std::size_t most_variants);

/// Compiles in parallel. Returns, for each contestant, the compiler's complaint or nothing.
std::vector<std::string> compile_heat(Heat& heat, Engine& engine, const Target& target);

}  // namespace kiln::author
