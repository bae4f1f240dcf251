#pragma once

#include "author/stand.hpp"

namespace kiln::author {

/// The outputs that a case expects. Throws if one cannot be worked out.
SmallArrays expected_outputs(Stand& stand, const TestCase& settled, const StagedCase& staged);

/// For messages: "the file blurred.npy".
std::string describe(const Expectation& expectation);

}  // namespace kiln::author
