#include "tune/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/files.hpp"
#include "core/scratch_folder.hpp"
#include "core/stopwatch.hpp"
#include "tune/values.hpp"

namespace kiln::tune {
namespace {

// The deadline for all but a variant's run: opening the device, loading libraries, moving the sample.
constexpr double patience_seconds = 120;
// The reference is chosen for its accuracy, and may be far slower than the variants.
constexpr double reference_slowness = 10;

// A copy that placing the child's descriptors cannot overwrite.
Descriptor out_of_the_way(const Descriptor& descriptor) {
  return Descriptor(fcntl(descriptor.number(), F_DUPFD_CLOEXEC, sample_descriptor + 1));
}

pid_t spawn_worker(const Descriptor& socket, const Descriptor& sample) {
  std::string program = install_prefix() / "lib/kiln/kiln-tune-worker";
  const std::array<char*, 2> arguments = {program.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket.number(), socket_descriptor);
  posix_spawn_file_actions_adddup2(&actions, sample.number(), sample_descriptor);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);  // Kernels may print.
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", program, system_message(error));
  return process;
}

}  // namespace

Binaries compile_inspection(Jit& jit, const Target& target) {
  const ScratchFolder folder;
  const auto source = folder.path() / "inspect.cu";
  write_file_atomically(source, inspect_source);
  std::vector<CompileRequest> requests;
  for (const std::string entry : {"poison", "compare"})
    requests.push_back({"tune." + entry, source, folder.path(), entry, {}, "", target});
  Binaries binaries;
  for (const Jit::Outcome& outcome : jit.get_all(requests)) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    binaries.push_back(outcome.binary);
  }
  return binaries;
}

WorkerProcess::WorkerProcess(Engine& engine, WorkerSetup setup, const Descriptor& sample,
                             double timeout_seconds)
    : engine_(engine),
      setup_(std::move(setup)),
      sample_(out_of_the_way(sample)),
      timeout_seconds_(timeout_seconds) {}

WorkerProcess::~WorkerProcess() { stop(); }

Measurement WorkerProcess::set_reference(const Runnable& reference) {
  reference_.reset();
  if (process_ == 0) start();
  Message request = reference.to_message("reference");
  Measurement measurement = exchange(request, reference_slowness * timeout_seconds_);
  if (measurement.is_correct()) reference_ = std::move(request);
  return measurement;
}

Measurement WorkerProcess::check(const Runnable& variant) { return ask(variant.to_message("check")); }
Measurement WorkerProcess::time(const Runnable& variant) { return ask(variant.to_message("time")); }

Measurement WorkerProcess::ask(const Message& request) {
  if (process_ == 0) start();
  return exchange(request, timeout_seconds_);
}

void WorkerProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot connect to a worker: {}", system_message(errno));
  socket_ = Descriptor(ends[0]);
  process_ = spawn_worker(out_of_the_way(Descriptor(ends[1])), sample_);
  Measurement outcome = exchange(setup_.to_message(), patience_seconds);
  if (outcome.is_correct() && reference_)
    outcome = exchange(*reference_, reference_slowness * timeout_seconds_);
  if (outcome.is_correct()) return;
  stop();
  fail("the worker cannot start: {}", outcome.reason);
}

std::string WorkerProcess::stop() {
  if (process_ == 0) return "";
  kill(process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  socket_ = Descriptor();
  return WIFSIGNALED(status) ? fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
                             : fmt::format("exit status {}", WEXITSTATUS(status));
}

// The worker says when each run begins and ends, so that the deadline covers nothing else.
Measurement WorkerProcess::exchange(const Message& request, double run_seconds) {
  const double idle_seconds = std::max(patience_seconds, run_seconds);
  double deadline = idle_seconds;
  for (bool is_alive = send_message(socket_.number(), request); is_alive;) {
    if (!wait_for_message(deadline)) {
      stop();
      return {Verdict::timeout, fmt::format("it was still running after {:g} s", deadline)};
    }
    const auto reply = receive_message(socket_.number());
    is_alive = reply.has_value();
    if (!reply) break;
    deadline = reply->kind == "running" ? run_seconds : idle_seconds;
    if (reply->kind == "spoiled") stop();
    if (reply->kind == "done" || reply->kind == "spoiled") return Measurement::from_value(reply->body);
  }
  const std::string ending = stop();
  engine_.throw_if_interrupted();
  return {Verdict::runtime, "it ended the process with " + ending};
}

bool WorkerProcess::wait_for_message(double seconds) {
  const Stopwatch stopwatch;
  pollfd watched{socket_.number(), POLLIN, 0};
  for (bool is_late = false; !is_late;) {
    engine_.throw_if_interrupted();
    // One more look after the deadline, in case it was this process that stood still.
    is_late = stopwatch.seconds() > seconds;
    if (poll(&watched, 1, is_late ? 0 : 20) > 0) return true;
  }
  return false;
}

}  // namespace kiln::tune
