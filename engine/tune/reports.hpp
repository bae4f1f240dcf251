// The forms in which the results of `kiln tune` are shown and shared.
#pragma once

#include <string>
#include <vector>

#include "tune/tune.hpp"

namespace kiln::tune {

/// A heading, and a row for each variant that was tried. The last column is free text.
std::vector<std::vector<std::string>> ranked_table(const Sweep& sweep);
/// Sentences on the sweep's extent and its outcome.
std::vector<std::string> summary_of(const Sweep& sweep);

std::string to_t4(const Results& results);
/// One page that loads nothing else.
std::string to_html(const Results& results);
/// The winners of one step's sweeps, as a file that a step's `macros` can name.
std::string to_macro_set(const Results& results, const Operation& operation);

}  // namespace kiln::tune
