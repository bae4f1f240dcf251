#pragma once

#include <cstddef>

#include "device/cuda/driver.hpp"
#include "kiln/resources.hpp"

namespace kiln::cuda {

/// Host memory that every GPU can copy to and from directly.
Buffer allocate_pinned(const Context& context, std::size_t bytes);

}  // namespace kiln::cuda
