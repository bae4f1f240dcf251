#include "pipeline/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "core/files.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view record_ending = ".kiln.json";

// Through symbolic links, so that the data land where the link points, and without a trailing slash.
fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) resolved = fs::absolute(path).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

fs::path record_path(const fs::path& output) { return output.string() + std::string(record_ending); }

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

void replace(const fs::path& temporary, const fs::path& destination) {
  if (!fs::is_directory(destination) || !fs::is_directory(temporary)) {
    fs::rename(temporary, destination);
    return;
  }
  // A folder cannot be renamed onto a full one, so the earlier result steps aside until the new one is in
  // place.
  const fs::path earlier = temporary_sibling(destination);
  fs::rename(destination, earlier);
  try {
    fs::rename(temporary, destination);
  } catch (const fs::filesystem_error&) {
    fs::rename(earlier, destination);
    throw;
  }
  fs::remove_all(earlier);
}

}  // namespace

std::optional<std::string> output_problem(const fs::path& path, const std::vector<fs::path>& inputs,
                                          const std::vector<fs::path>& other_outputs) {
  const fs::path target = resolve(path);
  const auto because = [&](const std::string& cause) {
    return fmt::format("cannot write {}: {}", path.string(), cause);
  };
  std::error_code ignored;
  for (const fs::path& input : inputs) {
    if (is_within(resolve(input), target) || fs::equivalent(input, target, ignored)) {
      return because(fmt::format("that would replace the input {}; choose another path", input.string()));
    }
  }
  for (const fs::path& other : other_outputs) {
    for (const fs::path& taken : {resolve(other), record_path(resolve(other))}) {
      if (is_within(taken, target) || is_within(target, taken)) {
        return because(fmt::format("{} is an output too; give each its own path", taken.string()));
      }
    }
  }
  const fs::path folder = target.parent_path();
  if (!fs::is_directory(folder, ignored))
    return because(fmt::format("the folder {} does not exist; create it", folder.string()));
  if (access(folder.c_str(), W_OK | X_OK) != 0)
    return because(system_message(errno) + "; choose another folder");
  if (fs::is_other(target, ignored)) return because("it is a device or a pipe; name a file");
  if (target.filename().native().size() + record_ending.size() > NAME_MAX)
    return because("the name is too long");
  return std::nullopt;
}

StagedOutputs::~StagedOutputs() {
  std::error_code ignored;
  for (const Entry& entry : entries_) fs::remove_all(entry.temporary, ignored);
}

fs::path StagedOutputs::stage(const fs::path& path) {
  const fs::path destination = resolve(path);
  const std::lock_guard lock(mutex_);
  return entries_.emplace_back(Entry{temporary_sibling(destination), destination}).temporary;
}

void StagedOutputs::add_records(const std::string& record) {
  for (const Entry& output : std::vector(entries_)) {
    const fs::path destination = record_path(output.destination);
    write_file_atomically(
        entries_.emplace_back(Entry{temporary_sibling(destination), destination, true}).temporary, record);
  }
}

std::vector<fs::path> StagedOutputs::commit() {
  std::vector<fs::path> outputs;
  for (const Entry& entry : entries_) {
    try {
      replace(entry.temporary, entry.destination);
    } catch (const fs::filesystem_error& error) {
      fail("cannot write {}: {}", entry.destination.string(), error.code().message());
    }
    if (!entry.is_record) outputs.push_back(entry.destination);
  }
  entries_.clear();
  return outputs;
}

}  // namespace kiln
