#pragma once

#include <kiln/plan.hpp>

namespace kiln::image {}  // namespace kiln::image
