// Which devices a request names when several threads or ranks share the work.
#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"

namespace kiln {

/// The requests in "cuda:0,1", "cuda:0,cuda:1", "cuda:all" or "cpu,cpu"; any other stands for itself.
std::vector<std::string> split_device_list(const std::string& request);

/// For the rank that is at `place` among those of its node. "auto" and "cuda" deal the node's GPUs out in
/// turn, and a list its own entries.
OpenedDevice open_device_of_rank(const std::string& request, int place);

/// Equal for devices that are one piece of hardware, whichever process opened them and however it numbers
/// them.
std::string hardware_of(const Device& device);

}  // namespace kiln
