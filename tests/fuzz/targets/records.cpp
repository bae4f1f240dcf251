// What Kiln stores and reads back. The first line of an input names the kind, and most kinds are given a
// valid checksum.
#include "fuzz/harness.hpp"
#include "jit/disk_cache.hpp"
#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "pipeline/resume/packing.hpp"
#include "pipeline/resume/progress_record.hpp"
#include "tune/journal.hpp"
#include "tune/protocol.hpp"
#include "tune/winners.hpp"

namespace kiln::fuzz {
namespace {

void refuse_unless_sound(FileCondition condition) {
  if (condition != FileCondition::sound) refuse("the file is {}", name_of(condition));
}

void read_kernel_entry(std::string_view body) {
  const auto fields = unpack_fields(body);
  if (!fields) refuse("the fields are not whole");
  write_record(folder() / "kernels/key.kernel", "kiln-kernel-1", *fields);
  refuse_unless_sound(DiskCache(folder(), [](const std::string&) {}).entries().at(0).condition);
}

void read_tuning_result(std::string_view json) {
  const std::string record = pack_record("kiln-tuning-result-1", std::vector{std::string(json)});
  const tune::StoredResult result = tune::read_result(write_input("case.result", record));
  refuse_unless_sound(result.condition);
  const tune::Case& tuned_for = result.winner.tuned_for;
  require(tune::distance(tuned_for.facts, tuned_for.constants) >= 0, "distances are numbers");
}

void read_journal(std::string_view lines) {
  const std::string heading =
      fmt::format("{} {}", tune::Journal::format, digest_of(std::vector<std::string>{"conditions"}));
  std::string text = heading + "\n";
  while (!lines.empty()) {
    const std::string json(take_until(lines, "\n"));
    text += digest_of(std::vector{heading, json}).substr(0, 16) + " " + json + "\n";
  }
  if (tune::Journal(write_input("journal", text), "conditions").earlier_trials().empty())
    refuse("it is empty");
}

/// Lengths within lengths would break with nearly every change, so "NAME=CONTENT;" spells an entry, and
/// "NAME=<...>;" one that is itself a state.
State take_state(std::string_view& text, int depth = 0) {
  State state;
  while (!text.empty() && !text.starts_with('>')) {
    const std::string_view name = take_until(text, "=");
    const bool is_nested = text.starts_with('<') && depth < 8;
    if (is_nested) text.remove_prefix(1);
    const std::string inner = is_nested ? take_state(text, depth + 1).pack() : "";
    const std::string_view rest = take_until(text, ";");
    state.put_bytes(name, is_nested ? inner : std::string(rest));
  }
  return state;
}

KILN_FUZZ_TARGET(records) {
  const std::string_view kind = take_until(input, "\n");
  if (kind == "kernel") return read_kernel_entry(input);
  if (kind == "tuning") return read_tuning_result(input);
  if (kind == "journal") return read_journal(input);
  if (kind == "message") return refuse_on_error([&] { tune::Message::unpack(input); });
  if (kind == "record")
    return refuse_unless_sound(read_record(write_input("record", input), "kiln-kernel-1").condition);
  if (kind == "progress")
    return refuse_on_error([&] { ProgressRecord::from_state(take_state(input), folder()); });
  if (!read_state(write_input("progress", input))) refuse("it is damaged");
}

}  // namespace
}  // namespace kiln::fuzz
