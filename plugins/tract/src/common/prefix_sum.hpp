#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>

namespace kiln::tract {

/// Turns counts into offsets, on the device. An operation that uses it lists the job `prefix_sum`.
class PrefixSum {
 public:
  static void use(Step& step);
  static std::size_t scratch_bytes(std::int64_t most);

  /// More than `most` counts are summed too, but by no more threads.
  PrefixSum(Context& context, std::int64_t most);

  /// Writes `count + 1` offsets, from 0, and returns the last. Waits for the device.
  std::int64_t operator()(const std::int32_t* counts, std::int64_t count, std::int64_t* offsets);

 private:
  Context& context_;
  std::int64_t parts_;
  Buffer part_sums_;
};

}  // namespace kiln::tract
