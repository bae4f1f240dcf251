#include "pipeline/resume/logbook.hpp"

#include <fstream>
#include <limits>
#include <random>

#include "core/system.hpp"
#include "kiln/error.hpp"
#include "pipeline/resume/choices.hpp"
#include "pipeline/resume/slab_saves.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

std::string boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::string new_stamp() {
  std::random_device random;
  return fmt::format("{:016x}", std::uniform_int_distribution<std::uint64_t>()(random));
}

}  // namespace

bool Logbook::resume(Pipeline& pipeline, const Target& target) {
  std::optional<ProgressRecord> earlier = workspace_.read_progress();
  if (!earlier) {
    if (workspace_.has_progress_file()) engine_.warn("starting afresh: the record of progress is damaged");
    return false;
  }
  check_unchanged(earlier->steps, fingerprint_of_steps(pipeline, target));
  check_unchanged(earlier->inputs, fingerprint_of_inputs(pipeline));
  workspace_.claim_outputs(earlier->output_stamp);
  if (const auto reason = reason_to_distrust(*earlier)) {
    engine_.warn("starting afresh: " + *reason);
    return false;
  }
  adopt_choices(pipeline, earlier->choices, target);
  if (const auto upgrade = find_difference(earlier->versions, fingerprint_of_versions(pipeline))) {
    engine_.warn(*upgrade + " has changed since the run began, so its parts may differ slightly");
  } else {
    check_unchanged(earlier->kernels, fingerprint_of_kernels(pipeline, target, engine_.jit()));
  }
  record_ = std::move(*earlier);
  if (!workspace_.scratch_has_stamp(record_.scratch_stamp)) begin_scratch();
  std::erase_if(record_.stores,
                [&](const auto& name) { return !fs::exists(workspace_.scratch_folder() / name); });
  // At once, since the record must not name a file while that is being made again.
  write();
  return is_open_ = was_resumed_ = true;
}

// The stamp is new each time, since a folder that the run has left may hold arrays that it has gone on with.
void Logbook::begin_scratch() {
  workspace_.remove_arrays();
  record_.scratch_stamp = new_stamp();
  workspace_.stamp_scratch(record_.scratch_stamp);
}

void Logbook::check_unchanged(const Fingerprint& before, const Fingerprint& now) const {
  if (const auto difference = find_difference(before, now)) {
    refuse("cannot resume from {}: {} has changed since that run began; leave out --resume to start afresh",
           workspace_.progress_folder().string(), *difference);
  }
}

// Nothing is forced to disk as a run goes, since that would slow every run for the sake of a rare crash.
std::optional<std::string> Logbook::reason_to_distrust(const ProgressRecord& record) const {
  if (record.host == host_name() && record.boot != boot_id())
    return "this machine has restarted since the run was killed, and may have lost some of what it wrote";
  Snapshots snapshots = record.finished;
  if (record.checkpoint)
    snapshots.insert(record.checkpoint->snapshots.begin(), record.checkpoint->snapshots.end());
  for (const auto& [step, snapshot] : snapshots) {
    for (const std::string& output : snapshot.outputs) {
      if (!workspace_.outputs().is_begun(output)) return "the unfinished " + output + " is gone";
    }
  }
  return std::nullopt;
}

void Logbook::begin(const Pipeline& pipeline, const std::vector<Pass>& passes, const Target& target) {
  workspace_.clear();
  is_open_ = true;
  was_resumed_ = false;
  record_ = {.choices = choices_of(pipeline), .outline = outline_of(passes)};
  if (workspace_.progress_folder().empty()) return;
  record_.steps = fingerprint_of_steps(pipeline, target);
  record_.inputs = fingerprint_of_inputs(pipeline);
  record_.versions = fingerprint_of_versions(pipeline);
  record_.kernels = fingerprint_of_kernels(pipeline, target, engine_.jit());
  record_.output_stamp = new_stamp();
  workspace_.claim_outputs(record_.output_stamp);
  begin_scratch();
  write();
}

bool Logbook::has_progress() const {
  return record_.items_done > 0 || record_.checkpoint || has_slab_saves(workspace_.progress_folder());
}

void Logbook::reach(Checkpoint checkpoint, const std::set<std::string>& stores) {
  const std::int64_t item = checkpoint.item;
  record_.checkpoint = std::move(checkpoint);
  record_.stores.insert(stores.begin(), stores.end());
  write();
  remove_slab_saves(workspace_.progress_folder(), item);
}

void Logbook::finish_pass(Snapshots results, const std::set<std::string>& stores, std::int64_t items) {
  record_.items_done += items;
  ++record_.passes_done;
  record_.finished.merge(results);
  record_.checkpoint.reset();
  record_.stores.insert(stores.begin(), stores.end());
  write();
  remove_slab_saves(workspace_.progress_folder(), std::numeric_limits<std::int64_t>::max());
}

void Logbook::drop_checkpoint() {
  if (!record_.checkpoint) return;
  record_.checkpoint.reset();
  write();
}

void Logbook::write() {
  static const std::string boot = boot_id();
  record_.host = host_name();
  record_.boot = boot;
  workspace_.write_progress(record_);
}

void Logbook::close(Status status) noexcept {
  if (!is_open_) return;
  try {
    // Bad input must be mended, and then the run cannot be resumed.
    const bool is_of_use =
        workspace_.has_progress_file() && has_progress() && (status != Status::bad_input || was_resumed_);
    workspace_.keep(is_of_use);
    if (!is_of_use) return;
    engine_.note(fmt::format("the progress so far is in {}; add --resume to go on from there",
                             workspace_.progress_folder().string()));
    record_.host.clear();
    workspace_.write_progress(record_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the last record stands.
  }
}

}  // namespace kiln
