// Runs the variants of an operation on small arrays, and tells what is wrong with them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "author/stand.hpp"

namespace kiln::author {

struct TestLimits {
  std::size_t variants = 200;               ///< For each job. Its types of element share them.
  bool varies_element_wise = false;         ///< Whether to try the variants of the kernel that Kiln supplies.
  std::optional<Target> compile_only = {};  ///< If set, variants are compiled for this target, and none runs.
};

/// One way in which variants failed on one case.
struct Failure {
  std::string circumstance;  ///< The inputs, and the case's place.
  std::string text;
  std::vector<std::string> variants;
};

/// Something that the test left out.
struct Gap {
  std::string subject;  ///< A word or two, which several gaps may share.
  std::string detail;
};

struct Findings {
  std::size_t variants = 0;  ///< Those that were tried; none if the operation could not be tested.
  std::size_t cases = 0;
  std::vector<Failure> failures = {};
  std::vector<Gap> untested = {};
};

Findings test_operation(Stand& stand, const Operation& operation, const WrittenCases& written,
                        const TestLimits& limits);

}  // namespace kiln::author
