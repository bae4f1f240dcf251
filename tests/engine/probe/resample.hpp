#pragma once

#include <kiln/plugin.hpp>

namespace kiln::probe {

void add_resampling(Operations& operations);

}  // namespace kiln::probe
