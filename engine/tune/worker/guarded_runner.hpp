#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tune/worker/loaded_variant.hpp"

namespace kiln::tune {

/// Carries out `GuardedRun`s, which all have the device and the plugins of the first.
class GuardedRunner {
 public:
  GuardedRunner(const GuardedRun& first, RunWatcher watcher);

  /// Returns the outputs. Throws if the variant faults, or writes where it must not.
  std::vector<std::string> run(GuardedRun run);

 private:
  RunWatcher watcher_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Stream> stream_;
  Registry registry_;
  Pipeline pipeline_;
};

}  // namespace kiln::tune
