#pragma once

#include <cstdint>
#include <vector>

#include "pipeline/flow.hpp"
#include "pipeline/ragged_buffer.hpp"

namespace kiln {

/// The buffers of a flow's channels. A channel's rounds take its buffers in turn.
class ChannelMemory {
 public:
  /// Allocates the dense channels at once, and the ragged ones as they are filled.
  ChannelMemory(const Pipeline& pipeline, const Flow& flow, Device& device);

  [[nodiscard]] ArrayView dense(int channel, std::int64_t round) const;
  [[nodiscard]] RaggedBuffer& ragged(int channel, std::int64_t round);

 private:
  const Flow& flow_;
  std::vector<std::vector<Buffer>> dense_;  // By channel.
  std::vector<std::vector<RaggedBuffer>> ragged_;
};

}  // namespace kiln
