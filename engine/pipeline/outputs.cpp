#include "pipeline/outputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "core/files.hpp"
#include "kiln/error.hpp"
#include "pipeline/work_folder.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view record_ending = ".kiln.json";

fs::path record_path(const fs::path& output) { return output.string() + std::string(record_ending); }

// Both are resolved.
bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

fs::path earlier_result_of(const fs::path& temporary) { return temporary.string() + ".earlier"; }

void replace(const fs::path& temporary, const fs::path& destination) {
  if (!fs::is_directory(destination) || !fs::is_directory(temporary)) {
    fs::rename(temporary, destination);
    return;
  }
  // A folder cannot be renamed onto a full one. Where the two cannot be swapped either, the earlier result
  // steps aside until the new one is in place.
  if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0) {
    fs::remove_all(temporary);
    return;
  }
  const fs::path earlier = earlier_result_of(temporary);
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

fs::path resolve_output(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) resolved = fs::absolute(path).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

std::optional<PathClaims::FileId> PathClaims::id_of(const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return std::nullopt;
  return FileId{file.st_dev, file.st_ino};
}

void PathClaims::add_input(const fs::path& path) {
  if (!inputs_.contains(path)) inputs_[path] = {resolve_output(path), id_of(path)};
}

void PathClaims::add_output(const fs::path& path) {
  const fs::path resolved = resolve_output(path);
  outputs_.insert(outputs_.end(), {resolved, record_path(resolved)});
}

std::optional<std::string> PathClaims::problem_of(const fs::path& path) const {
  const fs::path target = resolve_output(path);
  const auto because = [&](const std::string& cause) {
    return fmt::format("cannot write {}: {}", path.string(), cause);
  };
  const std::optional<FileId> id = id_of(target);
  for (const auto& [name, input] : inputs_) {
    if (is_within(input.resolved, target.native()) || (id && id == input.id))
      return because(fmt::format("that would replace the input {}; choose another path", name));
  }
  for (const std::string& taken : outputs_) {
    if (is_within(taken, target.native()) || is_within(target.native(), taken))
      return because(fmt::format("{} is an output too; give each its own path", taken));
  }
  std::error_code ignored;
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

std::optional<std::string> output_problem(const fs::path& path, const std::vector<fs::path>& inputs,
                                          const std::vector<fs::path>& other_outputs) {
  PathClaims claims;
  for (const fs::path& input : inputs) claims.add_input(input);
  for (const fs::path& output : other_outputs) claims.add_output(output);
  return claims.problem_of(path);
}

StagedOutputs::~StagedOutputs() {
  std::error_code ignored;
  for (const Entry& entry : entries_) {
    if (!in_work_folders_.contains(entry.destination)) fs::remove_all(entry.temporary, ignored);
  }
}

void StagedOutputs::use_work_folders(const std::vector<fs::path>& destinations) {
  in_work_folders_.insert(destinations.begin(), destinations.end());
}

void StagedOutputs::put_back_earlier_results() const {
  for (const fs::path& destination : in_work_folders_) {
    const fs::path earlier = earlier_result_of(temporary_for(destination));
    if (fs::exists(earlier) && !fs::exists(destination)) fs::rename(earlier, destination);
  }
}

fs::path StagedOutputs::temporary_for(const fs::path& destination) const {
  if (const auto entry = std::ranges::find(entries_, destination, &Entry::destination);
      entry != entries_.end())
    return entry->temporary;
  if (!in_work_folders_.contains(destination)) return temporary_sibling(destination);
  return work_folder_of(destination) / ("output" + destination.extension().string());
}

fs::path StagedOutputs::stage(const fs::path& path) {
  const fs::path destination = resolve_output(path);
  const std::lock_guard lock(mutex_);
  fs::path temporary = temporary_for(destination);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.destination == destination; });
  entries_.push_back({temporary, destination});
  return temporary;
}

bool StagedOutputs::is_begun(const fs::path& path) {
  const fs::path destination = resolve_output(path);
  const std::lock_guard lock(mutex_);
  std::error_code ignored;
  return fs::exists(temporary_for(destination), ignored);
}

void StagedOutputs::add_records(const RecordOf& record_of) {
  for (const Entry& output : std::vector(entries_)) {
    const Entry entry{temporary_sibling(output.temporary), record_path(output.destination), true};
    write_file_atomically(entries_.emplace_back(entry).temporary, record_of(output.destination));
  }
}

void StagedOutputs::check_names_are_free() const {
  for (const Entry& entry : entries_) {
    const bool is_folder = fs::is_directory(entry.destination);
    if (fs::exists(entry.destination) && is_folder != fs::is_directory(entry.temporary)) {
      fail("cannot write {}: a {} has that name; move it away", entry.destination.string(),
           is_folder ? "folder" : "file");
    }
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
