#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// An executable file, by its path or by its name on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

struct ProcessResult {
  int exit_status = 0;
  int signal = 0;      ///< The one that ended it, if any did.
  std::string output;  ///< Standard output and error together.
};

/// Runs a compiler, whose absolute path is the first word, without a shell and in the C locale. `folder` is
/// its working and temporary folder.
ProcessResult run_process(std::vector<std::string> command, const std::filesystem::path& folder);

}  // namespace kiln
