#include "pipeline/stage_runner.hpp"

#include <cstring>

#include "kiln/error.hpp"
#include "pipeline/page/preview.hpp"

namespace kiln {
namespace {

using Kind = Stage::Kind;

constexpr std::uint8_t poison_byte = 0xff;

// Where `piece` lies in the memory of `slab`, which differs from it along `axis` at most.
StridedBytes part_of(const ArrayView& slab, const ArrayView& piece, int axis) {
  if (piece.shape == slab.shape || piece.elements() == 0) return {slab.data, piece.bytes(), piece.bytes(), 1};
  const std::size_t rows = element_count({slab.shape.begin(), slab.shape.begin() + axis});
  const std::size_t item_bytes = piece.bytes() / rows / piece.shape[axis];
  return {slab.as<std::byte>() + (piece.offset[axis] - slab.offset[axis]) * item_bytes, slab.bytes() / rows,
          piece.bytes() / rows, rows};
}

}  // namespace

StageRunner::StageRunner(const Stage& stage, const Flow& flow, ChannelMemory& memory, const Attempt& attempt,
                         PassControl& control)
    : stage_(stage),
      flow_(flow),
      rounds_(flow.rounds(stage)),
      memory_(memory),
      attempt_(attempt),
      state_(attempt.state),
      control_(control) {
  if (stage.uses_device()) stream_ = state_.device.make_stream();
  if (stage.kind == Kind::send || stage.kind == Kind::receive) relay_.emplace(attempt.link, moved().port);
  dropped_outputs_.borrow_work_folders(state_.workspace.outputs());
  for (const Stage::Member& member : stage.members) start(member);
}

void StageRunner::start(const Stage::Member& member) {
  const PassStep& part = *member.step;
  const PlannedStep& step = state_.pipeline.steps[part.step];
  const bool counts = !part.is_rehearsal;
  StepRunner::Setup setup{
      step,
      state_.kernels[part.step],
      state_.device,
      stream_.get(),
      part.split,
      rounds_.max_items(work_cut(part)),
      counts ? state_.report.steps[part.step] : dropped_reports_.emplace_back(blank_report(step)),
      counts ? state_.workspace.outputs() : dropped_outputs_,
      [this, counts](const std::string& message) {
        if (counts && leads()) state_.engine.warn(message);
      },
      [this] { return control_.is_cancelled(); },
      state_.options.poison,
      [this, &member](const std::string& port, std::int64_t lists, std::int64_t rows) {
        return make_room(member.outputs.at(port), lists, rows);
      }};
  for (const auto& [index, snapshot] : attempt_.earlier) {
    if (index == part.step) setup.earlier.push_back(snapshot);
  }
  setup.follows_lead = !leads();
  setup.first_items = rounds_.range(0, work_cut(part));
  const auto warn_of_save = [this, &step](const std::string& message) {
    state_.engine.warn(step.about(message));
  };
  if (counts)
    setup.saves = {state_.workspace.progress_folder(), part.step, state_.options.keeps_stopping,
                   warn_of_save};
  setup.report.values.clear();

  StepRunner& runner = steps_.emplace_back(std::move(setup));
  const Slab whole_ports = slab_of(member, true);
  for (const auto& [port, output] : whole_ports.outputs) {
    if (state_.options.poison) fill(member.outputs.at(port), output.data, poison_byte, output.bytes());
  }
  runner.restore_earlier(whole_ports);
  // Previews lie outside the budget, and the page would leave out those of more steps anyway.
  constexpr int most_previewed_steps = 256;
  if (state_.options.takes_previews && counts && part.step < most_previewed_steps)
    begin_previews(state_.report.steps[part.step], step);
  pass_on_end(member, runner);
}

void StageRunner::run(std::int64_t round) {
  round_ = round;
  if (stage_.members.empty() && (moved().cut.axis >= 0 || (moved().is_constant && round == 0))) move();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (stage_.members[i].step->split >= 0) run_step(stage_.members[i], steps_[i]);
  }
  wait_for_device();
  for (const Stage::Member& member : stage_.members) check_offsets(member);
  pass_mark();
}

void StageRunner::pass_mark() {
  const std::optional<std::int64_t> front = rounds_.front(round_);
  if (attempt_.mark_spacing == 0 || !passes_marks(stage_) || !front) return;
  const std::int64_t done = *front - rounds_.items.begin;
  const std::int64_t mark = done / attempt_.mark_spacing;
  if (done % attempt_.mark_spacing != 0 || !pace_.wants(mark)) return;
  bool is_at_the_end = false;
  control_.with_ending([&](const Ending& ending) { is_at_the_end = *front >= ending.items().end; });
  if (is_at_the_end) return;
  const double elapsed = since_start_.seconds();
  if (stage_.kind == Kind::keep && !stage_.is_resident) state_.stores.dense(moved().port).flush();
  attempt_.link.post(0, "mark", mark_message(*front, save_steps()));
  if (!state_.options.keeps_stopping) pace_.note_save(mark, since_start_.seconds() - elapsed, elapsed);
}

Snapshots StageRunner::save_steps() {
  Snapshots snapshots;
  for (std::size_t i = 0; i < steps_.size(); ++i)
    snapshots.emplace(stage_.members[i].step->step, steps_[i].save(slab_of(stage_.members[i], true)));
  wait_for_device();
  return snapshots;
}

std::string StageRunner::handover_topic() const {
  return fmt::format("handover {}", stage_.members[0].step->step);
}

void StageRunner::end_rounds() {
  const bool relays_slabs = relay_ && moved().cut.axis >= 0;
  if (relays_slabs && stage_.kind == Kind::send) relay_->run_dry(dry_from(moved().port.step));
  if (relays_slabs && stage_.kind == Kind::receive) relay_->want_no_more();
  if (!leads() && !steps_.empty()) attempt_.link.post(0, handover_topic(), pack(save_steps()));
}

void StageRunner::take_over_from_members() {
  for (int from = 1; from < rounds_.deal.members && !steps_.empty(); ++from) {
    const Snapshots snapshots = unpack_snapshots(attempt_.link.await(from, handover_topic()));
    for (std::size_t i = 0; i < steps_.size(); ++i)
      steps_[i].restore(snapshots.find(stage_.members[i].step->step)->second,
                        slab_of(stage_.members[i], true));
  }
}

void StageRunner::finish() {
  if (leads() && stage_.members.empty() && moved().cut.axis < 0 && !moved().is_constant) move();
  if (stage_.kind == Kind::keep && !stage_.is_resident) {
    const PortId& port = moved().port;
    moved().is_ragged ? state_.stores.ragged(port).close(dry_from(port.step))
                      : state_.stores.dense(port).flush();
  }
  if (!leads()) return;
  take_over_from_members();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    // A step that runs whole needs the steps before it finished.
    if (stage_.members[i].step->split < 0) run_step(stage_.members[i], steps_[i]);
    steps_[i].finish(slab_of(stage_.members[i], true));
    take_previews(stage_.members[i], false);
  }
  wait_for_device();
}

Snapshots StageRunner::results() const {
  Snapshots snapshots;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const PassStep& part = *stage_.members[i].step;
    if (!part.is_rehearsal) snapshots.emplace(part.step, steps_[i].results());
  }
  return snapshots;
}

std::int64_t StageRunner::resumed_items() const {
  std::int64_t most = 0;
  for (const StepRunner& step : steps_) most = std::max(most, step.resumed_items());
  return most;
}

std::int64_t StageRunner::dry_from(int step) const {
  std::int64_t item = 0;
  control_.with_ending([&](const Ending& ending) { item = ending.dry_from(step); });
  return item;
}

void StageRunner::wait_for_device() {
  if (!stream_) return;
  // Spinning takes a core from the readers and writers, but after a short wait, waking up would cost more.
  constexpr double long_wait_seconds = 2e-3;
  const Stopwatch waiting;
  last_wait_seconds_ > long_wait_seconds ? stream_->sleep_until_done() : stream_->synchronize();
  last_wait_seconds_ = waiting.seconds();
  for (StepRunner& step : steps_) step.collect_timings();
  stream_->clear_marks();
}

void StageRunner::run_step(const Stage::Member& member, StepRunner& runner) {
  const int step = member.step->step;
  Slab slab = slab_of(member, false);
  const Range dealt = rounds_.range(round_);
  slab.items = rounds_.range(round_, work_cut(*member.step));
  slab.owned = member.step->reach != nullptr ? slab.items : dealt;
  for (const auto& [port, output] : slab.outputs) {
    const int index = member.outputs.at(port);
    if (state_.options.poison && channel(index).cut.axis >= 0)
      fill(index, output.data, poison_byte, output.bytes());
  }
  bool runs = false;
  control_.with_ending([&](const Ending& ending) { runs = ending.runs(step, dealt.begin); });
  if (slab.owned.size() == 0 || !runs) return runner.skip();
  runner.run(std::move(slab));
  take_previews(member, true);
  pass_on_end(member, runner);
}

void StageRunner::take_previews(const Stage::Member& member, bool of_cut_outputs) {
  if (member.step->is_rehearsal) return;
  for (Preview& preview : state_.report.steps[member.step->step].previews) {
    const auto output = member.outputs.find(preview.port);
    if (output == member.outputs.end() || (channel(output->second).cut.axis >= 0) != of_cut_outputs) continue;
    const Channel& held = channel(output->second);
    fill_in(preview, state_.pipeline.spec(held.port), memory_.dense(output->second, round_),
            held.memory == Memory::device ? stream_.get() : nullptr);
  }
}

void StageRunner::pass_on_end(const Stage::Member& member, const StepRunner& runner) {
  if (const auto end = runner.end(); end && member.step->split >= 0)
    control_.with_ending([&](Ending& ending) { ending.end_at(member.step->step, *end); });
}

Slab StageRunner::slab_of(const Stage::Member& member, bool whole_ports_only) const {
  Slab slab;
  const auto is_wanted = [&](int index) { return !whole_ports_only || channel(index).cut.axis < 0; };
  for (const auto& [port, index] : member.inputs) {
    if (!is_wanted(index)) continue;
    if (channel(index).is_ragged) {
      slab.ragged_inputs[port] = memory_.ragged(index, round_).view();
    } else {
      slab.inputs[port] = memory_.dense(index, round_);
    }
  }
  for (const auto& [port, index] : member.outputs) {
    if (is_wanted(index) && !channel(index).is_ragged) slab.outputs[port] = memory_.dense(index, round_);
  }
  return slab;
}

RaggedView StageRunner::make_room(int channel, std::int64_t lists, std::int64_t rows) {
  RaggedBuffer& buffer = memory_.ragged(channel, round_);
  const RaggedView& view = buffer.resize(lists, rows);
  if (state_.options.poison) fill(channel, view.data, poison_byte, buffer.bytes());
  if (lists == 0) fill(channel, view.offsets, 0, sizeof *view.offsets);
  return view;
}

void StageRunner::fill(int channel, void* data, std::uint8_t byte, std::size_t bytes) {
  if (stream_ && this->channel(channel).memory == Memory::device) return stream_->fill(data, byte, bytes);
  std::memset(data, byte, bytes);
}

// Bad offsets would send later steps out of bounds. Those on a GPU are checked when they are downloaded.
void StageRunner::check_offsets(const Stage::Member& member) {
  for (const auto& [port, index] : member.outputs) {
    const bool is_readable = channel(index).memory == Memory::host || !state_.device.target().is_cuda();
    if (channel(index).is_ragged && is_readable && !has_sound_offsets(memory_.ragged(index, round_).view()))
      fail_offsets(channel(index).port);
  }
}

void StageRunner::fail_offsets(const PortId& port) const {
  fail("{}", state_.pipeline.steps[port.step].about(fmt::format(
                 "the offsets of its output '{}' do not rise from 0 to the number of rows", port.port)));
}

void StageRunner::move() {
  // Every member makes an early output, but the lead's is enough.
  const bool passes_on = stage_.kind == Kind::keep || stage_.kind == Kind::send;
  if (passes_on && moved().cut.axis < 0 && !leads()) return;
  if (relay_) return relay(*relay_);
  if (moved().cut.reach != nullptr && rounds_.range(round_, moved().cut).size() == 0) return;
  if (stage_.is_resident) return move_resident();
  moved().is_ragged ? move_ragged() : move_dense();
}

void StageRunner::relay(Relay& relay) {
  const PortId& port = moved().port;
  if (stage_.kind == Kind::receive) {
    const auto from = static_cast<int>(round_ % attempt_.link.crew().size());
    if (!moved().is_ragged) return relay.receive(from, memory_.dense(stage_.to, round_));
    const std::int64_t end = relay.receive(from, memory_.ragged(stage_.to, round_));
    control_.with_ending([&](Ending& ending) { ending.run_dry(port, end); });
  } else if (!relay.is_wanted()) {
    control_.with_ending([&](Ending& ending) { ending.stop_sending(port, rounds_.range(round_).begin); });
  } else if (moved().is_ragged) {
    const RaggedBuffer& lists = memory_.ragged(stage_.from, round_);
    relay.send(lists.view(), lists.row_bytes(), dry_from(port.step));
  } else {
    relay.send(memory_.dense(stage_.from, round_));
  }
}

void StageRunner::move_resident() {
  const bool is_load = stage_.kind == Kind::load;
  const ArrayView slab = memory_.dense(is_load ? stage_.to : stage_.from, round_);
  const StridedBytes stored = part_of(state_.stores.on_device(moved().port), slab, moved().cut.axis);
  const StridedBytes packed{slab.data, stored.row_bytes, stored.row_bytes, stored.rows};
  const auto lock = state_.stores.lock_resident();
  stream_->copy_rows(is_load ? packed : stored, is_load ? stored : packed);
}

void StageRunner::move_dense() {
  const PortId& port = moved().port;
  if (stage_.kind == Kind::load) return state_.stores.dense(port).read(memory_.dense(stage_.to, round_));
  if (stage_.kind == Kind::keep) return state_.stores.dense(port).write(memory_.dense(stage_.from, round_));

  const bool is_upload = stage_.kind == Kind::upload;
  const ArrayView piece = memory_.dense(is_upload ? stage_.from : stage_.to, round_);
  const ArrayView slab = memory_.dense(is_upload ? stage_.to : stage_.from, rounds_.place(round_).slab);
  const StridedBytes part = part_of(slab, piece, moved().cut.axis);
  if (is_upload) {
    stream_->upload_rows(part, piece.data);
  } else {
    stream_->download_rows(piece.data, part);
  }
}

void StageRunner::move_ragged() {
  const PortId& port = moved().port;
  const Place place = rounds_.place(round_);
  if (stage_.kind == Kind::load) {
    state_.stores.ragged(port).read(rounds_.range(round_), memory_.ragged(stage_.to, round_));
  } else if (stage_.kind == Kind::keep) {
    state_.stores.ragged(port).append(memory_.ragged(stage_.from, round_).view());
  } else if (stage_.kind == Kind::upload) {
    transfer_.upload(memory_.ragged(stage_.from, round_).view(), memory_.ragged(stage_.to, place.slab), place,
                     *stream_);
  } else if (!transfer_.download(memory_.ragged(stage_.from, place.slab).view(),
                                 memory_.ragged(stage_.to, round_), place, *stream_)) {
    fail_offsets(port);
  }
}

}  // namespace kiln
