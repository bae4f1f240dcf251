#include "tune/worker_link.hpp"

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
#include "core/stopwatch.hpp"
#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

// The deadline for all but a variant's run: opening the device, loading libraries, moving the sample.
constexpr double patience_seconds = 120;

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
  if (sample.number() >= 0) posix_spawn_file_actions_adddup2(&actions, sample.number(), sample_descriptor);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);  // Kernels may print.
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", program, system_message(error));
  return process;
}

}  // namespace

WorkerLink::WorkerLink(Engine& engine, const Descriptor& sample)
    : engine_(engine), sample_(out_of_the_way(sample)) {}

WorkerLink::~WorkerLink() { close(); }

void WorkerLink::open() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot connect to a worker: {}", system_message(errno));
  socket_ = Descriptor(ends[0]);
  process_ = spawn_worker(out_of_the_way(Descriptor(ends[1])), sample_);
}

std::string WorkerLink::close() {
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
WorkerLink::Answer WorkerLink::exchange(const Message& request, double run_seconds) {
  if (!is_open()) open();
  const double idle_seconds = std::max(patience_seconds, run_seconds);
  double deadline = idle_seconds;
  for (bool is_alive = send_message(socket_.number(), request); is_alive;) {
    if (!wait_for_message(deadline)) {
      close();
      return {{Verdict::timeout, fmt::format("it was still running after {:g} s", deadline)}};
    }
    auto reply = receive_message(socket_.number());
    is_alive = reply.has_value();
    if (!reply) break;
    deadline = reply->kind == "running" ? run_seconds : idle_seconds;
    if (reply->kind == "spoiled") close();
    if (reply->kind == "done" || reply->kind == "spoiled")
      return {Measurement::from_value(reply->body), std::move(reply->attachments)};
  }
  const std::string ending = close();
  engine_.throw_if_interrupted();
  return {{Verdict::runtime, "it ended the process with " + ending}};
}

bool WorkerLink::wait_for_message(double seconds) {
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
