// The operators and functions of expressions, with NumPy's meaning.
#pragma once

#include "points/syntax.hpp"
#include "points/term.hpp"

namespace kiln::image::points {

/// The term for `call`, given those of its arguments. Refuses unknown functions and unsuitable arguments.
/// `is_precise` puts all real arithmetic in float64.
Term apply_function(const Syntax& call, const Terms& arguments, bool is_precise, Numbers& numbers);

}  // namespace kiln::image::points
