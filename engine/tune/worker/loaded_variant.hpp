#pragma once

#include <functional>
#include <optional>

#include "pipeline/step_runner.hpp"
#include "tune/measurement.hpp"
#include "tune/protocol.hpp"
#include "tune/worker/tracing_stream.hpp"

namespace kiln::tune {

/// Hears when a variant's code starts to run, and when it has ended.
using RunWatcher = std::function<void(bool is_running)>;
using MakeRoom = decltype(StepRunner::Setup::make_room);

/// A step, planned with one choice of macros and ready on the device.
class LoadedVariant {
 public:
  LoadedVariant(PlannedStep step, const Binaries& binaries, const SampleShape& shape, Device& device,
                Stream& stream, RunWatcher watcher, MakeRoom make_room);

  /// Runs the step on a slab of the sample, and waits for it.
  Measurement run(const Slab& sampled);
  std::string end_trace() { return stream_.end_trace(); }

 private:
  PlannedStep step_;
  const SampleShape& shape_;
  Device& device_;
  TracingStream stream_;
  RunWatcher watcher_;
  MakeRoom make_room_;
  LoadedKernels kernels_;
  StepReport report_;
  StagedOutputs dropped_outputs_;
  std::optional<StepRunner> runner_;
};

}  // namespace kiln::tune
