#pragma once

#include <vector>

#include "device/device.hpp"
#include "kiln/argument.hpp"
#include "plugin/variant.hpp"

namespace kiln {

struct Launch {
  LaunchShape shape;
  std::vector<Argument> arguments;
  double work = 0;  ///< By the job's `work`, if it has one.
};

/// Works out the manifest's `grid`, `block`, `shared_bytes` and `args` for one launch on a device with so
/// many `processors`.
Launch prepare_launch(const Variant& variant, const std::vector<NamedArgument>& given, int processors = 1);

}  // namespace kiln
