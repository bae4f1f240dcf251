#include "jit/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/files.hpp"
#include "core/named.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> child_environment(const fs::path& folder) {
  // Two are replaced. The rest would edit a compiler's options, or have it write files elsewhere.
  constexpr std::array<std::string_view, 6> withheld = {"LC_ALL",
                                                        "TMPDIR",
                                                        "CCC_OVERRIDE_OPTIONS",
                                                        "GCC_COMPARE_DEBUG",
                                                        "DEPENDENCIES_OUTPUT",
                                                        "SUNPRO_DEPENDENCIES"};
  std::vector<std::string> variables = {"LC_ALL=C", "TMPDIR=" + folder.string()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!contains(withheld, variable.substr(0, variable.find('=')))) variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_executable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  }
  for (const std::string& folder : split_at(environment("PATH").value_or("/usr/bin:/bin"), ':')) {
    const fs::path candidate = fs::path(folder) / name;
    if (!folder.empty() && is_executable(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

ProcessResult run_process(std::vector<std::string> command, const fs::path& folder) {
  const fs::path log = folder / "output.log";
  std::vector<std::string> variables = child_environment(folder);
  const std::vector<char*> argv = pointers_to(command);
  const std::vector<char*> envp = pointers_to(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", command[0], system_message(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    // A process that ignores SIGCHLD learns no status; its child has ended all the same.
    if (errno != EINTR) break;
  }
  return {WEXITSTATUS(status), WIFSIGNALED(status) ? WTERMSIG(status) : 0, read_file(log)};
}

}  // namespace kiln
