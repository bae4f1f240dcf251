#pragma once

#include <cstddef>
#include <cstdint>

#include "pipeline/flow.hpp"

namespace kiln {

struct Budget {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  bool device_is_host = true;
  /// Slabs of exactly this many items, if not 0, with pieces of at most half as many where that can be.
  std::int64_t slab_items = 0;
};

/// Whether the pass fits with the smallest slabs.
bool can_fit(const Pipeline& pipeline, Pass pass, const Budget& budget);

/// Sets `pass.slab_items` and `pass.piece_items`. Refuses a pass that cannot fit.
void size_slabs(const Pipeline& pipeline, Pass& pass, const Budget& budget);

}  // namespace kiln
