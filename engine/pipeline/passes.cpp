#include "pipeline/passes.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "kiln/error.hpp"
#include "pipeline/pass_attempt.hpp"
#include "pipeline/residence.hpp"
#include "pipeline/share/agreement.hpp"

namespace kiln {
namespace {

// Those of the passes before `done` that must be repeated, with only what is lost to keep; then the rest.
std::vector<Pass> passes_to_run(const Pipeline& pipeline, const std::vector<Pass>& passes, int done,
                                const std::set<std::string>& files) {
  std::vector<Pass> chosen;
  std::set<PortId> needed;
  for (int index = static_cast<int>(passes.size()) - 1; index >= 0; --index) {
    Pass pass = passes[index];
    if (index < done) {
      std::erase_if(pass.kept, [&](const auto& port) {
        return !needed.contains(port) || files.contains(store_name(port));
      });
      if (pass.kept.empty()) continue;
      for (PassStep& member : pass.steps) member.is_rehearsal = true;
    }
    needed.merge(stored_inputs(pipeline, pass));
    chosen.push_back(std::move(pass));
  }
  std::ranges::reverse(chosen);
  return chosen;
}

void inherit_finished_passes(RunState& state) {
  const ProgressRecord& record = state.logbook.record();
  state.report.resumed_items = record.items_done;
  for (const auto& [step, results] : record.finished) {
    state.report.steps[step].values = results.values;
    for (const std::string& warning : results.warnings)
      state.engine.warn(state.pipeline.steps[step].about(warning));
    for (const std::string& output : results.outputs) state.workspace.outputs().stage(output);
  }
}

PassOutcome run_with_room(Pass pass, bool is_repeated, RunState& state) {
  const std::optional<Checkpoint>& checkpoint = state.logbook.record().checkpoint;
  const std::int64_t inherited = checkpoint ? checkpoint->item : 0;
  while (true) {
    try {
      PassOutcome outcome = attempt_pass(pass, is_repeated, state);
      if (!is_repeated)
        state.report.resumed_items += std::min({inherited, outcome.first_item, outcome.report.items});
      return outcome;
    } catch (const Error& error) {
      if (error.status() != Status::out_of_memory || pass.slab_items == 1) throw;
      pass.limit_slabs(pass.slab_items / 2);
      if (state.crew.leads())
        state.engine.warn(fmt::format("{}; going on with slabs of {}", error.what(), pass.slab_items));
    }
  }
}

Value::Map places_of_kept(const Pass& pass, const RunState& state) {
  Value::Map places;
  for (const PortId& port : pass.kept)
    places.emplace_back(state.pipeline.steps[port.step].id + "." + port.port, state.stores.place_of(port));
  return places;
}

void record_pass(const Pass& pass, PassOutcome outcome, RunState& state) {
  const bool stops = state.options.keeps_stopping && !state.workspace.progress_folder().empty();
  const bool was_long = outcome.report.items > outcome.report.slab_items || outcome.report.seconds > 1;
  if (was_long || stops || state.logbook.has_progress()) {
    state.stores.back_up(state.device, pass);
  } else {
    state.stores.forgo_backups(pass);
  }
  state.logbook.finish_pass(std::move(outcome.results), state.stores.files_of(pass),
                            was_long || stops ? std::max<std::int64_t>(outcome.report.items, 1) : 0);
  if (stops) throw_interrupted();
}

}  // namespace

void run_passes(const std::vector<Pass>& passes, RunState& state) {
  const ProgressRecord record = ProgressRecord::from_state(State::unpack(from_lead(state.crew, [&] {
    inherit_finished_passes(state);
    const ProgressRecord& all = state.logbook.record();
    return ProgressRecord{.passes_done = all.passes_done, .stores = all.stores}.to_state().pack();
  })));
  std::vector<Pass> chosen = passes_to_run(state.pipeline, passes, record.passes_done, record.stores);
  const auto first_new = chosen.end() - (std::ssize(passes) - record.passes_done);
  LastReaders last_readers;
  for (const Pass& pass : chosen) {
    for (const PortId& port : stored_inputs(state.pipeline, pass)) last_readers[port] = &pass;
  }
  for (auto pass = chosen.begin(); pass != chosen.end(); ++pass) {
    keep_on_device(*pass, last_readers, state);
    PassOutcome outcome = run_with_room(*pass, pass < first_new, state);
    state.report.passes.push_back(outcome.report);
    std::set<PortId> spent = stored_inputs(state.pipeline, *pass);
    std::erase_if(spent, [&](const PortId& port) { return last_readers.at(port) != &*pass; });
    together(state.crew, [&] {
      if (state.crew.leads()) state.report.passes.back().kept = places_of_kept(*pass, state);
      if (state.crew.leads() && pass >= first_new) record_pass(*pass, std::move(outcome), state);
      if (state.crew.leads() || !state.crew.shares_memory()) state.stores.release(spent);
    });
  }
}

}  // namespace kiln
