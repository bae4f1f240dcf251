#pragma once

#include <optional>

#include "tune/worker_link.hpp"

namespace kiln::tune {

/// The kernels of inspect.cu, for `WorkerSetup::inspection`.
Binaries compile_inspection(Jit& jit, const Target& target);

/// Runs one step's variants in another process, which is replaced when a variant hangs, faults or kills it.
/// What a variant does wrong is a verdict. Only a worker that cannot start is an error.
class WorkerProcess {
 public:
  WorkerProcess(Engine& engine, WorkerSetup setup, const Descriptor& sample, double timeout_seconds);

  /// Its outputs become those that `check` expects.
  Measurement set_reference(const Runnable& reference);
  Measurement check(const Runnable& variant);
  /// Warms the variant up if it has not run lately.
  Measurement time(const Runnable& variant);
  /// The next request starts another.
  void stop() { link_.close(); }

 private:
  void start();
  Measurement ask(const Message& request);

  WorkerLink link_;
  WorkerSetup setup_;
  double timeout_seconds_;
  std::optional<Message> reference_;
};

}  // namespace kiln::tune
