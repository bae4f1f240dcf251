#pragma once

#include <cstdint>
#include <kiln/task.hpp>
#include <vector>

namespace kiln::image::measure {

/// Counters that kernels add to, which go on from one slab, task or run to the next.
class Totals {
 public:
  explicit Totals(Context& context) : context_(context) {}

  /// The counters on the device. The first call makes and clears them.
  const Buffer& on_device(std::int64_t count);
  /// With the restored ones.
  std::vector<std::int64_t> read(std::int64_t count);
  void write_to(const ArrayView& output);

  State save();
  void restore(const State& state);

 private:
  Context& context_;
  Buffer device_;
  std::vector<std::int64_t> restored_;
};

}  // namespace kiln::image::measure
