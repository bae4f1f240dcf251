#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace kiln {

/// Fails, with a phrase that gives the cause, unless the driver, this GPU and NVRTC can work together.
std::unique_ptr<Device> open_cuda_device(int ordinal);

/// At least 1: fails in the same way if there is none.
int count_cuda_devices();
std::string cuda_device_uuid(int ordinal);

/// For `kiln doctor`: a line each on the driver, every GPU and cuFFT, or on why it is missing.
std::vector<std::string> describe_cuda();

}  // namespace kiln
