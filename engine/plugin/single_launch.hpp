// Operations without host code: the manifest alone says how to launch their one kernel.
#pragma once

#include "core/diagnostics.hpp"
#include "kiln/plan.hpp"
#include "plugin/manifest.hpp"

namespace kiln {

/// Checks that the operation's expressions use only names that will exist.
void check_single_launch(const Operation& operation, Diagnostics& diagnostics);

/// `operation` must outlive the plan.
Plan plan_single_launch(const Operation& operation, Step& step);

/// For an operation whose manifest gives an `element`.
Plan plan_element_expression(const Operation& operation, const Step& step);

}  // namespace kiln
