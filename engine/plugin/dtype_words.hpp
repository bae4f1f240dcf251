#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/dtype.hpp"

namespace kiln {

std::vector<DType> all_dtypes();

/// What a word of a manifest stands for: one dtype, or the group `integer`, `floating` or `real` (both of
/// these). Empty for any other word.
std::vector<DType> dtypes_called(std::string_view word);

/// All that `dtypes_called` knows.
std::vector<std::string> dtype_words();

}  // namespace kiln
