// Drives bin/kiln as a user would, but without a shell.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "support/fixtures.hpp"

namespace kiln::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

struct Outcome {
  int status = -1;  ///< Stays -1 if a signal ended the process.
  std::string out;
  std::string err;
  long peak_kilobytes = 0;
};

/// A running `kiln`, which is killed if nobody waits for it.
class Command {
 public:
  enum class Messages { to_pipe, to_terminal };

  /// `changes` apply to this process's environment.
  Command(Words arguments, const std::filesystem::path& folder, const Environment& changes,
          Messages messages);
  /// Of another program, such as a launcher, whose path is the first word.
  static Command of_program(Words words, const std::filesystem::path& folder, const Environment& changes);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  /// Whether stderr showed `text` before it closed or the time ran out.
  bool wait_for(const std::string& text, double seconds = 60);
  void send(int signal) const;
  Outcome finish();

 private:
  Command(const std::filesystem::path& folder, Words words, const Environment& changes, Messages messages);

  TempFolder logs_;
  pid_t child_ = 0;
  int messages_ = -1;
  Outcome outcome_;
};

/// A working folder with in.npy, a cache of its own, and the test plugins on the path.
class Cli : public testing::Test {
 protected:
  Cli();

  Command start(const Words& arguments, Command::Messages messages = Command::Messages::to_pipe) const {
    return {arguments, folder.path(), environment, messages};
  }
  Outcome kiln(const Words& arguments) const { return start(arguments).finish(); }
  /// A command on the tone example and in.npy.
  Outcome tone(const std::string& command, const Words& options = {}) const;

  TempFolder folder;
  TempFolder cache;
  Environment environment;
};

/// Matches an exit status, and text on stderr.
testing::Matcher<Outcome> exits(int status, const std::string& message = "");
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

}  // namespace kiln::test
