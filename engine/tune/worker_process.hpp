#pragma once

#include <sys/types.h>

#include <optional>

#include "tune/measurement.hpp"
#include "tune/protocol.hpp"

namespace kiln::tune {

/// The kernels of inspect.cu, for `WorkerSetup::inspection`.
Binaries compile_inspection(Jit& jit, const Target& target);

/// Runs one step's variants in another process, which is replaced when a variant hangs, faults or kills it.
/// What a variant does wrong is a verdict. Only a worker that cannot start is an error.
class WorkerProcess {
 public:
  WorkerProcess(Engine& engine, WorkerSetup setup, const Descriptor& sample, double timeout_seconds);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Its outputs become those that `check` expects.
  Measurement set_reference(const Runnable& reference);
  Measurement check(const Runnable& variant);
  /// Warms the variant up if it has not run lately.
  Measurement time(const Runnable& variant);
  /// Returns how it ended, in words. The next request starts another. It also ends with the thread that
  /// started it.
  std::string stop();

 private:
  void start();
  Measurement ask(const Message& request);
  Measurement exchange(const Message& request, double run_seconds);
  bool wait_for_message(double seconds);

  Engine& engine_;
  WorkerSetup setup_;
  Descriptor sample_;
  double timeout_seconds_;
  std::optional<Message> reference_;
  pid_t process_ = 0;
  Descriptor socket_;
};

}  // namespace kiln::tune
