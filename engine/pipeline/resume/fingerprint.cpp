#include "pipeline/resume/fingerprint.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "core/named.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "pipeline/resume/packing.hpp"
#include "pipeline/step_runner.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

// Links are left as they are, since they may differ between hosts.
std::string plain_spelling(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Value with_plain_paths(const Value& value, const PlannedStep& step) {
  if (value.is_list()) {
    Value::List list = value.as_list();
    for (Value& entry : list) entry = with_plain_paths(entry, step);
    return list;
  }
  if (!value.is_string()) return value;
  const fs::path path = value.as_string();
  return contains(step.input_paths, path) || contains(step.output_paths, path) ? plain_spelling(path) : value;
}

// Tools that copy or edit files can set the time of modification back, but not the time of change.
void add_file(Fingerprint& fingerprint, const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || S_ISDIR(file.st_mode)) return;
  fingerprint["the input " + plain_spelling(path)] =
      fmt::format("{} {}.{} {}.{}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                  file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

// A step that names the files it takes from a folder does not care what else appears there.
void add_folder(Fingerprint& fingerprint, const fs::path& folder, const PlannedStep& step) {
  const auto is_inside = [&](const fs::path& path) {
    return path.parent_path() == (folder / "").parent_path();
  };
  if (std::ranges::any_of(step.input_paths,
                          [&](const auto& path) { return path != folder && is_inside(path); }))
    return;
  std::error_code ignored;
  for (auto entry = fs::recursive_directory_iterator(folder, ignored); entry != fs::end(entry);
       entry.increment(ignored)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else {
      add_file(fingerprint, entry->path());
    }
  }
}

}  // namespace

Fingerprint fingerprint_of_steps(const Pipeline& pipeline, const Target& target) {
  Fingerprint fingerprint{{"the kind of device", target.to_string()}};
  for (const PlannedStep& step : pipeline.steps) {
    std::string& steps = fingerprint["the list of steps"];
    steps += fmt::format("{} {}", step.id, step.operation->name);
    for (const auto& [name, source] : step.inputs)
      steps += fmt::format(" {}={}.{}", name, source.step, source.port);
    steps += '\n';
    const auto key = [&](std::string_view name) {
      return fmt::format("the '{}' of step '{}'", name, step.id);
    };
    // An unset parameter leaves no trace, so that a later version may add some.
    for (const auto& [name, value] : step.params) {
      if (!value.is_null()) fingerprint[key(name)] = with_plain_paths(value, step).to_string();
    }
    fingerprint[key("accuracy")] = name_of(step.accuracy);
    for (const auto& [job, macros] : step.pinned)
      fingerprint[key("macros")] += job + Value(macros).to_string();
  }
  return fingerprint;
}

Fingerprint fingerprint_of_inputs(const Pipeline& pipeline) {
  Fingerprint fingerprint;
  for (const PlannedStep& step : pipeline.steps) {
    for (const fs::path& path : step.input_paths) {
      std::error_code ignored;
      fs::is_directory(path, ignored) ? add_folder(fingerprint, path, step) : add_file(fingerprint, path);
    }
  }
  return fingerprint;
}

Fingerprint fingerprint_of_versions(const Pipeline& pipeline) {
  Fingerprint fingerprint{{"the version of Kiln", std::string(version())}};
  for (const PlannedStep& step : pipeline.steps)
    fingerprint["the version of the plugin " + step.plugin->name()] = step.plugin->manifest().version;
  return fingerprint;
}

Fingerprint fingerprint_of_kernels(const Pipeline& pipeline, const Target& target, Jit& jit) {
  Fingerprint fingerprint;
  for (const PlannedStep& step : pipeline.steps) {
    for (const CompileRequest& request : compile_requests(step, target))
      fingerprint[fmt::format("the kernel source of step '{}'", step.id)] += jit.source_digest(request);
  }
  return fingerprint;
}

std::optional<std::string> find_difference(const Fingerprint& one, const Fingerprint& other) {
  const auto [mine, theirs] = std::ranges::mismatch(one, other);
  if (mine == one.end()) return theirs == other.end() ? std::nullopt : std::optional(theirs->first);
  return theirs == other.end() ? mine->first : std::min(mine->first, theirs->first);
}

std::string pack(const Fingerprint& fingerprint) {
  std::vector<std::string> entries;
  for (const auto& [name, digest] : fingerprint) entries.insert(entries.end(), {name, digest});
  State state;
  put_list(state, "entries", entries);
  return state.pack();
}

Fingerprint unpack_fingerprint(std::string_view packed) {
  const std::vector<std::string> entries = get_list(State::unpack(packed), "entries");
  Fingerprint fingerprint;
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2) fingerprint[entries[i]] = entries[i + 1];
  return fingerprint;
}

}  // namespace kiln
