#pragma once

#include <string>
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

/// Works out the manifest's `grid`, `block`, `shared_bytes` and `args` for the launches of a variant on a
/// device with so many `processors`. What they have in common is done once. Safe across threads.
class LaunchRecipe {
 public:
  LaunchRecipe(const Variant& variant, int processors);

  [[nodiscard]] Launch prepare(const std::vector<NamedArgument>& given) const;

 private:
  [[nodiscard]] Launch evaluate(const std::vector<NamedArgument>& given, const Value::Map& variables) const;

  const Kernel* kernel_;
  const Formula* work_;
  Value::Map variables_;
  std::vector<std::string> names_;  // That the formulas use.
};

/// For a single launch.
Launch prepare_launch(const Variant& variant, const std::vector<NamedArgument>& given, int processors = 1);

}  // namespace kiln
