#pragma once

#include <sys/types.h>

#include "tune/measurement.hpp"
#include "tune/protocol.hpp"

namespace kiln::tune {

/// The way to a worker process. A request starts one if there is none, and one that hangs or is spoiled is
/// ended. It also ends with the thread that started it.
class WorkerLink {
 public:
  struct Answer {
    Measurement measurement;
    std::vector<std::string> attachments = {};
  };

  /// The worker gets `sample`, if it is open, as `sample_descriptor`.
  explicit WorkerLink(Engine& engine, const Descriptor& sample = Descriptor());
  WorkerLink(const WorkerLink&) = delete;
  WorkerLink& operator=(const WorkerLink&) = delete;
  ~WorkerLink();

  [[nodiscard]] bool is_open() const { return process_ != 0; }
  /// `run_seconds` is the deadline for each run of a variant.
  Answer exchange(const Message& request, double run_seconds);
  /// Returns how the process ended, in words.
  std::string close();

 private:
  void open();
  bool wait_for_message(double seconds);

  Engine& engine_;
  Descriptor sample_;
  pid_t process_ = 0;
  Descriptor socket_;
};

}  // namespace kiln::tune
