// What a manifest alone tells about the data that an operation takes.
#pragma once

#include <vector>

#include "author/test_case.hpp"

namespace kiln::author {

/// One for each type of element, one with the optional inputs, and one with other parameters. Their shapes
/// are left open. Refuses an operation with a parameter for which no value can be guessed.
std::vector<TestCase> make_up_cases(const Operation& operation);

/// The case once for each of some awkward sets of shapes, a large one first, with every required input,
/// its type and its seed. A case that leaves no shape open comes back once.
std::vector<TestCase> with_shapes(TestCase open);

}  // namespace kiln::author
