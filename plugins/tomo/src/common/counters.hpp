#pragma once

#include <cstdint>
#include <kiln/task.hpp>
#include <string>
#include <vector>

namespace kiln::tomo {

/// Tallies of repaired samples. Kernels add to them over all slabs, and the host reads them once, at the end.
class RepairCounters {
 public:
  struct Kind {
    std::string name;     ///< In the step's `values`.
    std::string meaning;  ///< In the warning, before the count. Empty where the count is no cause for one.
  };
  /// What to allow for in `Plan::scratch_bytes`.
  static constexpr std::size_t scratch_bytes = 512;

  RepairCounters(Context& context, std::vector<Kind> kinds);

  /// An `unsigned long long` for each kind, in their order.
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  /// Reports every count, and warns of those that are not zero. Waits for the device.
  void report() const;
  /// Puts each count under its name, so several sets of counters may share a state. Waits for the device.
  void save(State& state) const;
  /// Adds the counts that `save` put there.
  void restore(const State& state);
  /// For each kind, restored counts included. Waits for the device.
  [[nodiscard]] std::vector<std::uint64_t> totals() const;

 private:
  Context& context_;
  std::vector<Kind> kinds_;
  Buffer buffer_;
  std::vector<std::uint64_t> restored_;
};

}  // namespace kiln::tomo
