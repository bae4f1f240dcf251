#include "tune/journal.hpp"

#include <optional>

#include "core/files.hpp"
#include "jit/cache_folder.hpp"
#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"

namespace kiln::tune {
namespace {

constexpr std::size_t checksum_digits = 16;

// Bound to the heading, so that two sweeps which write to one file never take each other's entries.
std::string entry_line(const std::string& heading, const std::string& json) {
  return digest_of(std::vector{heading, json}).substr(0, checksum_digits) + " " + json;
}

struct JournalEntry {
  Trial trial;
  double sweep_seconds;
};

// Unset for a damaged line.
std::optional<JournalEntry> parse_entry(const std::string& heading, const std::string& line) try {
  const std::string json = line.substr(line.find(' ') + 1);
  if (line != entry_line(heading, json)) return std::nullopt;
  const Value entry = from_json(json);
  return JournalEntry{{member(entry, "macros").as_map(), Measurement::from_value(member(entry, "check")),
                       member(entry, "accuracy").as_string(), member(entry, "signature").as_string(),
                       member(entry, "seconds").as<std::vector<double>>(),
                       member(entry, "job_seconds").as<std::vector<double>>()},
                      member(entry, "sweep_seconds").as_number()};
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const std::string& conditions)
    : heading_(fmt::format("{} {}", format, digest_of(std::vector{conditions}))) {
  if (path.empty()) return;
  std::string kept = heading_ + "\n";
  std::ifstream earlier(path);
  std::string line;
  const bool is_same_sweep = std::getline(earlier, line) && line == heading_;
  while (is_same_sweep && std::getline(earlier, line)) {
    auto entry = parse_entry(heading_, line);
    if (!entry) continue;
    trials_.push_back(std::move(entry->trial));
    seconds_ = entry->sweep_seconds;
    kept += line + "\n";
  }
  try {
    create_private_folder(path.parent_path());
    write_file_atomically(path, kept);
    file_.open(path, std::ios::app);
  } catch (const std::exception&) {
    file_.setstate(std::ios::badbit);  // Storing the winner meets the same trouble, and warns of it.
  }
}

void Journal::add(const Trial& trial, double sweep_seconds) {
  const std::string json = to_compact_json(Value::Map{{"macros", trial.macros},
                                                      {"check", trial.check.to_value()},
                                                      {"accuracy", trial.accuracy},
                                                      {"signature", trial.signature},
                                                      {"seconds", Value::list_of(trial.seconds)},
                                                      {"job_seconds", Value::list_of(trial.job_seconds)},
                                                      {"sweep_seconds", sweep_seconds}});
  file_ << entry_line(heading_, json) + "\n" << std::flush;
}

}  // namespace kiln::tune
