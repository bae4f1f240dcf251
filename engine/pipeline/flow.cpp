#include "pipeline/flow.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "pipeline/ragged_buffer.hpp"

namespace kiln {
namespace {

constexpr std::size_t beyond_any_memory = std::size_t{1} << 54;

// The most device stages that data pass through on their way to the stage.
int device_stages_before(const Flow& flow, int stage) {
  int most = 0;
  for (const Channel& channel : flow.channels()) {
    if (!contains(channel.consumers, stage)) continue;
    const bool from_device = flow.stages()[channel.producer].kind == Stage::Kind::device_steps;
    most = std::max(most, device_stages_before(flow, channel.producer) + (from_device ? 1 : 0));
  }
  return most;
}

}  // namespace

Flow::Flow(const Pipeline& pipeline, const Pass& pass, bool device_is_host)
    : pipeline_(pipeline), pass_(pass), device_is_host_(device_is_host) {
  for (const PassStep& member : pass.steps) add_step(member);
  const auto drain = [&](Stage::Kind kind, const PortId& port) {
    const Cut cut = output_cut(pipeline, *pass.find(port.step), port.port);
    const bool is_resident = pass.resident.contains(port);
    const int channel = channel_for(port, cut, is_resident ? Memory::device : Memory::host);
    stages_[add_stage(kind, channel, nullptr)].is_resident = is_resident;
  };
  for (const PortId& port : pass.kept) drain(Stage::Kind::keep, port);
  for (const PortId& port : pass.sent) drain(Stage::Kind::send, port);
  for (Channel& channel : channels_) channel.is_ragged = pipeline.spec(channel.port).is_ragged;
  allows_pieces_ = allows_pieces();
}

// Only a transfer can join pieces into a slab; with margins they overlap, as slabs do. A step that also waits
// for the device could hold up the pieces that the device needs to fill its slab.
bool Flow::allows_pieces() const {
  const auto is_device_stage = [&](int stage) { return stages_[stage].kind == Stage::Kind::device_steps; };
  const auto suits_pieces = [&](const Channel& channel) {
    if (channel.cut.reach != nullptr) return false;  // What its pieces need may not add up to the slab.
    if (channel.cut.axis < 0 || channel.memory == Memory::device) return true;
    const bool from_device = is_device_stage(channel.producer);
    const bool stays_in_stage = from_device && channel.consumers.empty();
    const auto takes_pieces = [&](int consumer) {
      return !is_device_stage(consumer) &&
             device_stages_before(*this, consumer) == device_stages_before(*this, channel.producer);
    };
    return stays_in_stage || (!from_device && std::ranges::all_of(channel.consumers, takes_pieces));
  };
  return !device_is_host_ && std::all_of(channels_.begin(), channels_.end(), suits_pieces);
}

Rounds Flow::rounds(bool on_host) const {
  return {pass_.items, pass_.extent, on_host && allows_pieces_ ? pass_.piece_items : pass_.slab_items,
          pass_.slab_items, pass_.deal};
}

Rounds Flow::rounds(const Stage& stage) const {
  return rounds(stage.kind != Stage::Kind::device_steps && !stage.is_resident);
}

Rounds Flow::rounds(const Channel& channel) const {
  return rounds(channel.memory == Memory::host &&
                stages_[channel.producer].kind != Stage::Kind::device_steps);
}

// Device steps share a stage, and so a stream, unless the data between them pass through another stage.
int Flow::stage_for(const PassStep& member) {
  const Operation& operation = *pipeline_.steps[member.step].operation;
  int depth = 0;
  for (const auto& [name, source] : inputs_read(pipeline_, member)) {
    if (pass_.find(source.step) == nullptr) continue;
    const Operation& producer = *pipeline_.steps[source.step].operation;
    const bool is_direct =
        producer.runs_on_device() && operation.runs_on_device() &&
        find_named(producer.outputs, source.port)->memory == find_named(operation.inputs, name)->memory;
    depth = std::max(depth, depths_.at(source.step) + (is_direct ? 0 : 1));
  }
  depths_[member.step] = depth;
  if (!operation.runs_on_device()) return add_stage(Stage::Kind::host_step, -1, nullptr);
  if (!device_stages_.contains(depth))
    device_stages_[depth] = add_stage(Stage::Kind::device_steps, -1, nullptr);
  return device_stages_[depth];
}

void Flow::add_step(const PassStep& member) {
  const Operation& operation = *pipeline_.steps[member.step].operation;
  const int stage = stage_for(member);
  Stage::Member wired{&member};
  for (const auto& [name, source] : inputs_read(pipeline_, member)) {
    const Memory memory = find_named(operation.inputs, name)->memory;
    consume(wired.inputs[name] = channel_for(source, input_cut(pipeline_, member, name), memory), stage);
  }
  for (const Port& port : operation.outputs) {
    const PortId id{member.step, port.name};
    const bool may_go_unasked =
        (port.optional || !operation.runs_on_device()) && operation.outputs.size() > 1 && !port.is_ragged;
    if (may_go_unasked && !is_used(pipeline_, pass_, id)) continue;
    wired.outputs[port.name] = static_cast<int>(channels_.size());
    channels_.push_back({id, output_cut(pipeline_, member, port.name), port.memory, stage});
    const Split* split = split_of(pipeline_, member);
    channels_.back().is_constant = split != nullptr && split->early_outputs.contains(port.name);
  }
  stages_[stage].members.push_back(std::move(wired));
}

int Flow::channel_for(const PortId& port, Cut cut, Memory memory) {
  int source = -1;
  for (int i = 0; i < std::ssize(channels_); ++i) {
    if (channels_[i].port != port || channels_[i].cut != cut) continue;
    if (channels_[i].memory == memory) return i;
    source = i;
  }
  if (source < 0) {
    const bool is_resident = pass_.resident.contains(port);
    const Channel loaded{.port = port,
                         .cut = cut,
                         .memory = is_resident ? Memory::device : Memory::host,
                         .is_constant = cut.axis < 0};
    const Stage::Kind kind = pass_.received.contains(port) ? Stage::Kind::receive : Stage::Kind::load;
    source = stages_[add_stage(kind, -1, &loaded)].to;
    stages_.back().is_resident = is_resident;
    if (memory == loaded.memory) return source;
  }
  if (device_is_host_) {
    channels_[source].memory = Memory::device;  // It counts against the device's limit.
    return source;
  }
  channels_[source].is_transferred = true;
  const Channel copy{.port = port,
                     .cut = cut,
                     .memory = memory,
                     .is_constant = channels_[source].is_constant,
                     .is_transferred = true};
  return stages_[add_stage(memory == Memory::device ? Stage::Kind::upload : Stage::Kind::download, source,
                           &copy)]
      .to;
}

int Flow::add_stage(Stage::Kind kind, int from, const Channel* to) {
  const int stage = static_cast<int>(stages_.size());
  stages_.push_back({.kind = kind, .from = from});
  if (from >= 0) consume(from, stage);
  if (to != nullptr) {
    stages_.back().to = static_cast<int>(channels_.size());
    channels_.emplace_back(*to).producer = stage;
  }
  return stage;
}

void Flow::consume(int channel, int stage) {
  auto& consumers = channels_[channel].consumers;
  if (channels_[channel].producer != stage && !contains(consumers, stage)) consumers.push_back(stage);
}

int Flow::copies(const Channel& channel) const {
  return channel.cut.axis >= 0 && !channel.consumers.empty() && rounds(channel).count() > 1 ? 2 : 1;
}

std::size_t Flow::bytes(const Channel& channel) const {
  const ArraySpec& spec = pipeline_.spec(channel.port);
  if (spec.is_ragged) {
    // Sizing tries slabs of all items, whose rows may be too many to count.
    const std::size_t item_bytes = ragged_bytes(spec.row_bytes(), 1, spec.axes[1].size);
    const std::int64_t items =
        std::min<std::int64_t>(rounds(channel).max_items(), beyond_any_memory / item_bytes);
    return ragged_bytes(spec.row_bytes(), items, items * spec.axes[1].size);
  }
  Shape shape = spec.shape();
  if (channel.cut.axis >= 0) shape[channel.cut.axis] = rounds(channel).max_items(channel.cut);
  return element_count(shape) * size_of(spec.dtype);
}

ArrayView Flow::view(const Channel& channel, std::int64_t round) const {
  const ArraySpec& spec = pipeline_.spec(channel.port);
  ArrayView view{nullptr, spec.dtype, spec.shape(), Shape(spec.rank())};
  if (channel.cut.axis >= 0) {
    const Range items = rounds(channel).range(round, channel.cut);
    const bool is_possible = items.begin >= 0 && items.size() >= 0 &&
                             items.end <= view.shape[channel.cut.axis] &&
                             items.size() <= rounds(channel).max_items(channel.cut);
    if (channel.cut.reach != nullptr && !is_possible) {
      fail(
          "a step that takes the output of '{}' reaches for its items {} to {}, which its plan does not "
          "allow",
          pipeline_.steps[channel.port.step].id, items.begin, items.end);
    }
    view.offset[channel.cut.axis] = items.begin;
    view.shape[channel.cut.axis] = items.size();
  }
  return view;
}

MemoryNeed Flow::memory_need() const {
  MemoryNeed need;
  for (const Channel& channel : channels_) {
    (channel.memory == Memory::host ? need.host : need.device) += copies(channel) * bytes(channel);
  }
  for (const Stage& stage : stages_) {
    // A slab that grows as its pieces arrive is in memory twice for a moment.
    const bool joins = stage.kind == Stage::Kind::upload && rounds(stage).size < pass_.slab_items;
    if (joins && channels_[stage.to].is_ragged) need.device += bytes(channels_[stage.to]);
  }
  for (const PassStep& member : pass_.steps) {
    const auto& scratch_bytes = pipeline_.steps[member.step].plan.scratch_bytes;
    if (scratch_bytes) need.device += scratch_bytes(member.split, rounds(false).max_items(work_cut(member)));
  }
  return need;
}

}  // namespace kiln
