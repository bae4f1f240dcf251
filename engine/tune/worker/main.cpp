// The process in which `kiln tune` runs variants. It answers each request with "done", or with "spoiled" if
// it must be replaced.
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "kiln/error.hpp"
#include "tune/worker/bench.hpp"

namespace kiln::tune {
namespace {

class Server {
 public:
  void serve() {
    while (const auto request = receive_message(socket_descriptor)) {
      Measurement measurement;
      bool is_spoiled = true;
      try {
        measurement = answer(*request);
        is_spoiled = bench_->is_spoiled();
      } catch (const Error& error) {
        measurement = {Verdict::runtime, error.what()};
        is_spoiled = error.status() == Status::device_fault || !bench_ || !bench_->recover();
      } catch (const std::exception& error) {
        measurement = {Verdict::runtime, error.what()};
      }
      send_message(socket_descriptor, {is_spoiled ? "spoiled" : "done", measurement.to_value()});
    }
  }

 private:
  Measurement answer(const Message& request) {
    if (request.kind == "setup") {
      bench_ = std::make_unique<Bench>(
          WorkerSetup::from_message(request), Descriptor(sample_descriptor),
          [](bool is_running) { send_message(socket_descriptor, {is_running ? "running" : "ran"}); });
      return {};
    }
    if (!bench_) fail("the worker is not set up");
    const Runnable runnable = Runnable::from_message(request);
    if (request.kind == "reference") return bench_->set_reference(runnable);
    return request.kind == "check" ? bench_->check(runnable) : bench_->time(runnable);
  }

  std::unique_ptr<Bench> bench_;
};

}  // namespace
}  // namespace kiln::tune

int main() {
  // The tuner decides when this process ends, and a hung variant must not outlive it.
  static_cast<void>(std::signal(SIGINT, SIG_IGN));
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  try {
    kiln::tune::Server().serve();
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "kiln-tune-worker: %s\n", error.what()));
    return 1;
  }
}
