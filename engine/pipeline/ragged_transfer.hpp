// Moves a ragged array between slabs on the device and pieces on the host.
#pragma once

#include <cstdint>
#include <vector>

#include "pipeline/pass.hpp"
#include "pipeline/ragged_buffer.hpp"

namespace kiln {

/// One direction of one array. Call it for each piece of each slab, in order.
class RaggedTransfer {
 public:
  /// Gives the piece its share of the slab's lists. The first pieces take them all where they have room, so
  /// that rows that were planned but not yielded do not make the copies small. False if the slab's offsets
  /// are not sound.
  [[nodiscard]] bool download(const RaggedView& slab, RaggedBuffer& piece, Place place, Stream& stream);
  /// Appends the piece to the slab, which is complete after its last piece.
  void upload(const RaggedView& piece, RaggedBuffer& slab, Place place, Stream& stream);

 private:
  std::vector<std::int64_t> offsets_;  // Of the slab under way.
};

}  // namespace kiln
