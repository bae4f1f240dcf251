#include "engine/cli/command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "core/stopwatch.hpp"
#include "engine/probe/test_plugins.hpp"

namespace kiln::test {
namespace {

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Environment& changes) {
  Words entries;
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  return entries;
}

/// The end to read, and the end to write.
std::array<int, 2> open_channel(Command::Messages kind) {
  std::array<int, 2> ends{};
  if (kind == Command::Messages::to_pipe) {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot open a pipe");
    return ends;
  }
  ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (ends[0] < 0 || grantpt(ends[0]) != 0 || unlockpt(ends[0]) != 0) fail("cannot open a terminal");
  return {ends[0], open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC)};
}

Words after_kiln(Words arguments) {
  arguments.insert(arguments.begin(), install_prefix() / "bin/kiln");
  return arguments;
}

}  // namespace

Command::Command(Words arguments, const std::filesystem::path& folder, const Environment& changes,
                 Messages messages)
    : Command(folder, after_kiln(std::move(arguments)), changes, messages) {}

Command Command::of_program(Words words, const std::filesystem::path& folder, const Environment& changes) {
  return {folder, std::move(words), changes, Messages::to_pipe};
}

Command::Command(const std::filesystem::path& folder, Words words, const Environment& changes,
                 Messages messages) {
  Words entries = environment_with(changes);
  const auto [read_end, write_end] = open_channel(messages);
  messages_ = read_end;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, write_end, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawn(&child_, words[0].c_str(), &actions, nullptr, pointers_to(words).data(),
                                pointers_to(entries).data());
  posix_spawn_file_actions_destroy(&actions);
  close(write_end);
  if (error != 0) fail("cannot run {}: {}", words[0], system_message(error));
}

Command::~Command() {
  close(messages_);
  if (child_ == 0) return;
  send(SIGKILL);
  waitpid(child_, nullptr, 0);
}

bool Command::wait_for(const std::string& text, double seconds) {
  const Stopwatch stopwatch;
  while (outcome_.err.find(text) == std::string::npos) {
    if (stopwatch.seconds() > seconds) return false;
    pollfd waiting{messages_, POLLIN, 0};
    if (poll(&waiting, 1, 50) <= 0) continue;
    std::array<char, 4096> chunk{};
    const ssize_t count = read(messages_, chunk.data(), chunk.size());
    if (count <= 0) return false;
    outcome_.err.append(chunk.data(), count);
  }
  return true;
}

void Command::send(int signal) const { kill(child_, signal); }

Outcome Command::finish() {
  constexpr double patience_seconds = 120;
  const Stopwatch stopwatch;
  wait_for("words that no message holds", patience_seconds);
  if (stopwatch.seconds() > patience_seconds) send(SIGKILL);
  int status = 0;
  rusage usage{};
  wait4(std::exchange(child_, 0), &status, 0, &usage);
  if (WIFEXITED(status)) outcome_.status = WEXITSTATUS(status);
  outcome_.out = read_file(logs_ / "out");
  outcome_.peak_kilobytes = usage.ru_maxrss;
  return outcome_;
}

Cli::Cli()
    : environment{{"KILN_PLUGIN_PATH", test_plugins()}, {"KILN_CACHE_DIR", cache.path()}, {"TERM", "xterm"}} {
  save_npy(folder / "in.npy", HostArray::of<std::uint16_t>(DType::uint16, {2, 2}, {0, 1, 4, 16}));
}

Outcome Cli::tone(const std::string& command, const Words& options) const {
  Words arguments = {command, test_plugins() / "tone/pipeline.yaml", "--set", "input=in.npy"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return kiln(arguments);
}

testing::Matcher<Outcome> exits(int status, const std::string& message) {
  return testing::AllOf(testing::Field("status", &Outcome::status, status),
                        testing::Field("stderr", &Outcome::err, testing::HasSubstr(message)));
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

}  // namespace kiln::test
