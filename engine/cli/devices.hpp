#pragma once

#include <memory>
#include <string>
#include <vector>

#include "crew/crew.hpp"
#include "device/device.hpp"
#include "pipeline/engine.hpp"

namespace kiln::cli {

using Devices = std::vector<std::unique_ptr<Device>>;

/// Opens what `--device` gives this process: all of a list if it is alone, else the one of its rank. Says
/// what was taken, and refuses devices of different architectures.
Devices open_devices(Engine& engine, Crew& ranks, const std::string& request);

}  // namespace kiln::cli
