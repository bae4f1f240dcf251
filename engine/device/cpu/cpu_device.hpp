#pragma once

#include <memory>

#include "device/device.hpp"

namespace kiln {

std::unique_ptr<Device> open_cpu_device();

/// Whether this build has Boost.Context, without which kernels with barriers or warp operations cannot run.
bool cpu_has_fibers();

}  // namespace kiln
