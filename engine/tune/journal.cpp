#include "tune/journal.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "jit/disk_cache.hpp"
#include "jit/record.hpp"
#include "kiln/json.hpp"
#include "tune/values.hpp"

namespace kiln::tune {
namespace {

constexpr std::string_view journal_format = "kiln-journal-1";
constexpr std::size_t checksum_digits = 16;

// Bound to the heading, so that two sweeps which write to one file never take each other's entries.
std::string entry_line(const std::string& heading, const std::string& json) {
  return digest_of(std::vector{heading, json}).substr(0, checksum_digits) + " " + json;
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const std::string& conditions)
    : heading_(fmt::format("{} {}", journal_format, digest_of(std::vector{conditions}))) {
  if (path.empty()) return;
  std::string kept = heading_ + "\n";
  std::ifstream earlier(path);
  std::string line;
  const bool is_same_sweep = std::getline(earlier, line) && line == heading_;
  while (is_same_sweep && std::getline(earlier, line) && line.size() > checksum_digits) {
    const std::string json = line.substr(checksum_digits + 1);
    if (line != entry_line(heading_, json)) break;
    const Value entry = from_json(json);
    trials_.push_back({member(entry, "macros").as_map(), Measurement::from_value(member(entry, "check")),
                       member(entry, "accuracy").as_string(), member(entry, "signature").as_string(),
                       numbers_of(member(entry, "seconds")), numbers_of(member(entry, "job_seconds"))});
    seconds_ = member(entry, "sweep_seconds").as_number();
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
  std::string json = to_json(Value::Map{{"macros", trial.macros},
                                        {"check", trial.check.to_value()},
                                        {"accuracy", trial.accuracy},
                                        {"signature", trial.signature},
                                        {"seconds", list_of(trial.seconds)},
                                        {"job_seconds", list_of(trial.job_seconds)},
                                        {"sweep_seconds", sweep_seconds}});
  std::erase(json, '\n');
  file_ << entry_line(heading_, json) + "\n" << std::flush;
}

}  // namespace kiln::tune
