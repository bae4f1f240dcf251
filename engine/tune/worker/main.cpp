// The process in which `kiln tune` and `kiln test-plugin` run variants. It answers each request with "done",
// or with "spoiled" if it must be replaced.
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "kiln/error.hpp"
#include "tune/worker/bench.hpp"
#include "tune/worker/guarded_runner.hpp"

namespace kiln::tune {
namespace {

void tell_of_run(bool is_running) { send_message(socket_descriptor, {is_running ? "running" : "ran"}); }

class Server {
 public:
  void serve() {
    while (const auto request = receive_message(socket_descriptor)) {
      send_message(socket_descriptor,
                   request->kind == "guarded" ? run_guarded(*request) : use_bench(*request));
    }
  }

 private:
  Message run_guarded(const Message& request) {
    try {
      GuardedRun run = GuardedRun::from_message(request);
      if (!runner_) runner_ = std::make_unique<GuardedRunner>(run, tell_of_run);
      return {"done", Measurement{}.to_value(), runner_->run(std::move(run))};
    } catch (const Error& error) {
      const bool is_refusal = error.status() == Status::bad_input;
      return {"spoiled",
              Measurement{is_refusal ? Verdict::constraints : Verdict::runtime, error.what()}.to_value()};
    }
  }

  Message use_bench(const Message& request) {
    Measurement measurement;
    bool is_spoiled = true;
    try {
      measurement = answer(request);
      is_spoiled = bench_->is_spoiled();
    } catch (const Error& error) {
      measurement = {Verdict::runtime, error.what()};
      is_spoiled = error.status() == Status::device_fault || !bench_ || !bench_->recover();
    } catch (const std::exception& error) {
      measurement = {Verdict::runtime, error.what()};
    }
    return {is_spoiled ? "spoiled" : "done", measurement.to_value()};
  }

  Measurement answer(const Message& request) {
    if (request.kind == "setup") {
      bench_ = std::make_unique<Bench>(WorkerSetup::from_message(request), Descriptor(sample_descriptor),
                                       tell_of_run);
      return {};
    }
    if (!bench_) fail("the worker is not set up");
    const Runnable runnable = Runnable::from_message(request);
    if (request.kind == "reference") return bench_->set_reference(runnable);
    return request.kind == "check" ? bench_->check(runnable) : bench_->time(runnable);
  }

  std::unique_ptr<Bench> bench_;
  std::unique_ptr<GuardedRunner> runner_;
};

}  // namespace
}  // namespace kiln::tune

int main() {
  // The tuner decides when this process ends, or a signal to the whole job would be blamed on a variant. A
  // hung variant must not outlive it.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) static_cast<void>(std::signal(signal, SIG_IGN));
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
