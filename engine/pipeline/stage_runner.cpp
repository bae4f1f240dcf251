#include "pipeline/stage_runner.hpp"

#include <cstring>

#include "kiln/error.hpp"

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

StageRunner::StageRunner(const Stage& stage, const Flow& flow, ChannelMemory& memory, RunState& state,
                         PassControl& control)
    : stage_(stage),
      flow_(flow),
      rounds_(flow.rounds(stage)),
      memory_(memory),
      state_(state),
      control_(control) {
  if (stage.kind == Kind::upload || stage.kind == Kind::device_steps || stage.kind == Kind::download)
    stream_ = state.device.make_stream();
  for (const Stage::Member& member : stage.members) start(member);
}

void StageRunner::start(const Stage::Member& member) {
  const PassStep& part = *member.step;
  const PlannedStep& step = state_.pipeline.steps[part.step];
  const bool counts = !part.is_rehearsal;
  steps_.emplace_back(StepRunner::Setup{
      step, state_.kernels[part.step], state_.device, stream_.get(), part.split,
      rounds_.max_items(part.margin),
      counts ? state_.report.steps[part.step] : dropped_reports_.emplace_back(blank_report(step)),
      counts ? state_.outputs : dropped_outputs_,
      [this, counts](const std::string& message) {
        if (counts) state_.engine.warn(message);
      },
      [this] { return control_.is_cancelled(); }, state_.poison,
      [this, &member](const std::string& port, std::int64_t lists, std::int64_t rows) {
        return make_room(member.outputs.at(port), lists, rows);
      }});
  pass_on_end(member, steps_.back());
}

void StageRunner::run(std::int64_t round) {
  round_ = round;
  if (stage_.members.empty()) {
    if (moved().is_ragged) {
      move_ragged();
    } else if (moved().cut.axis >= 0 || (moved().is_constant && round == 0)) {
      move_dense();
    }
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (stage_.members[i].step->split >= 0) run_step(stage_.members[i], steps_[i]);
  }
  wait_for_device();
  for (const Stage::Member& member : stage_.members) check_offsets(member);
}

void StageRunner::finish() {
  if (stage_.members.empty()) {
    const PortId& port = moved().port;
    if (moved().cut.axis < 0 && !moved().is_constant) move_dense();
    if (moved().is_ragged && stage_.kind == Kind::keep)
      state_.ragged_stores.at(port).close(control_.dry_from(port.step));
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    // A step that runs whole needs the steps before it finished.
    if (stage_.members[i].step->split < 0) run_step(stage_.members[i], steps_[i]);
    steps_[i].finish(slab_of(stage_.members[i], true));
  }
  wait_for_device();
}

void StageRunner::wait_for_device() {
  if (!stream_) return;
  stream_->synchronize();
  for (StepRunner& step : steps_) step.collect_timings();
  stream_->clear_marks();
}

void StageRunner::run_step(const Stage::Member& member, StepRunner& runner) {
  const int step = member.step->step;
  Slab slab = slab_of(member, false);
  slab.items = rounds_.range(round_, member.step->margin);
  slab.owned = rounds_.range(round_);
  for (const auto& [port, output] : slab.outputs) {
    const int index = member.outputs.at(port);
    if (state_.poison && (channel(index).cut.axis >= 0 || round_ == 0))
      fill(index, output.data, poison_byte, output.bytes());
  }
  if (slab.owned.size() == 0 || !control_.runs(step, slab.owned.begin)) return runner.skip();
  runner.run(std::move(slab));
  pass_on_end(member, runner);
}

void StageRunner::pass_on_end(const Stage::Member& member, const StepRunner& runner) {
  if (const auto end = runner.end(); end && member.step->split >= 0) control_.end_at(member.step->step, *end);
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
  if (state_.poison) fill(channel, view.data, poison_byte, buffer.bytes());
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
  fail("step '{}': the offsets of its output '{}' do not rise from 0 to the number of rows",
       state_.pipeline.steps[port.step].id, port.port);
}

void StageRunner::move_dense() {
  const PortId& port = moved().port;
  if (stage_.kind == Kind::load) return state_.stores.at(port)->read(memory_.dense(stage_.to, round_));
  if (stage_.kind == Kind::keep) return state_.stores.at(port)->write(memory_.dense(stage_.from, round_));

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
    state_.ragged_stores.at(port).read(rounds_.range(round_), memory_.ragged(stage_.to, round_));
  } else if (stage_.kind == Kind::keep) {
    state_.ragged_stores.at(port).append(memory_.ragged(stage_.from, round_).view());
  } else if (stage_.kind == Kind::upload) {
    transfer_.upload(memory_.ragged(stage_.from, round_).view(), memory_.ragged(stage_.to, place.slab), place,
                     *stream_);
  } else if (!transfer_.download(memory_.ragged(stage_.from, place.slab).view(),
                                 memory_.ragged(stage_.to, round_), place, *stream_)) {
    fail_offsets(port);
  }
}

}  // namespace kiln
