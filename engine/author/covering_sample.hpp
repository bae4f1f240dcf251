#pragma once

#include <cstddef>
#include <vector>

#include "kiln/value.hpp"

namespace kiln::author {

/// At most `most` indices of variants: all if they fit, else `first` and those that bring the most new values
/// of macros and, after that, pairs of values.
std::vector<std::size_t> covering_sample(const std::vector<Value::Map>& variants,
                                         std::vector<std::size_t> first, std::size_t most);

}  // namespace kiln::author
