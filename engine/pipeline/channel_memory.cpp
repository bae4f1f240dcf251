#include "pipeline/channel_memory.hpp"

#include "core/host_memory.hpp"

namespace kiln {
namespace {

RaggedBuffer::Allocate allocator_for(const Flow& flow, const Channel& channel, Device& device) {
  if (channel.memory == Memory::device)
    return [&device](std::size_t bytes) { return device.allocate(bytes); };
  // Pinning costs more than it saves on memory that is copied once.
  if (!channel.is_transferred || flow.copies(channel) == 1) return allocate_on_host;
  return [&device](std::size_t bytes) { return device.allocate_pinned(bytes); };
}

}  // namespace

ChannelMemory::ChannelMemory(const Pipeline& pipeline, const Flow& flow, Device& device) : flow_(flow) {
  for (const Channel& channel : flow.channels()) {
    const ArraySpec& spec = pipeline.spec(channel.port);
    const RaggedBuffer::Allocate allocate = allocator_for(flow, channel, device);
    auto& dense = dense_.emplace_back();
    auto& ragged = ragged_.emplace_back();
    for (int i = 0; i < flow.copies(channel); ++i) {
      if (spec.is_ragged) {
        ragged.emplace_back(spec.row_bytes(), flow.bytes(channel), allocate);
      } else {
        dense.push_back(allocate(flow.bytes(channel)));
      }
    }
  }
}

ArrayView ChannelMemory::dense(int channel, std::int64_t round) const {
  ArrayView content = flow_.view(flow_.channels()[channel], round);
  content.data = dense_[channel][round % dense_[channel].size()].data();
  return content;
}

RaggedBuffer& ChannelMemory::ragged(int channel, std::int64_t round) {
  return ragged_[channel][round % ragged_[channel].size()];
}

}  // namespace kiln
