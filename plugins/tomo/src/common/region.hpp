// The part of the detector that a step keeps, and its division into bins.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <string>

namespace kiln::tomo {

/// What `param`, "rows" or "columns", asks for of the `count` that `owner` has; all of them if it is unset.
Range range_from_param(const Step& step, const char* param, std::int64_t count, const std::string& owner);

/// How many whole bins `count` "rows" or "columns" fill. Warns of a remainder, and refuses `param` if none.
std::int64_t whole_bins(Step& step, const char* param, std::int64_t bin, std::int64_t count,
                        const char* what);

}  // namespace kiln::tomo
