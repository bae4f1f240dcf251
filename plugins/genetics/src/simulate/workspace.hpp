// The device memory of a batch of replicates.
#pragma once

#include <array>
#include <cstdint>
#include <kiln/task.hpp>
#include <vector>

#include "simulate/model.hpp"

namespace kiln::genetics::simulate {

/// No row has more columns, so that sums of two counts fit an `int`.
constexpr std::int64_t most_columns = 1'000'000'000;

/// Between two rounds, a replicate's whole state is its `Progress`, its matrices and its parts up to the
/// loci.
class Workspace {
 public:
  struct Sizes {
    std::int64_t individuals;
    std::int64_t cohorts;
    std::int64_t chromosomes;
    std::int64_t round;
    int capacity;  ///< Whole rows, as `capacity_for` gives it.

    static Sizes of(const Model& model, const Schedule& schedule);
    [[nodiscard]] std::size_t bytes_per_replicate() const;
  };

  static int capacity_for(std::int64_t columns);

  Workspace(Context& context, const Sizes& sizes, std::int64_t slots);

  [[nodiscard]] const Arena& arena() const { return arena_; }

  /// Prepares the first `slots` for their founders.
  void reset(std::int64_t slots, int founder_sites);
  /// Waits for the device.
  [[nodiscard]] std::vector<Progress> progress() const;
  /// Makes room for more than this many columns, and keeps the replicates' state.
  void grow(std::int64_t columns);

  /// Whether a save would fit the host's memory, and cost little beside this much work. The engine knows what
  /// a save costs only once there has been one.
  [[nodiscard]] bool is_worth_saving(double seconds) const;
  /// Between two generations. Only the matrix that holds the last one is saved: 0 for the even, 1 for the
  /// odd.
  void save(State& state, int matrix) const;
  /// Into a workspace with the capacity that the saved one had, after `reset`.
  void restore(const State& state, int matrix);

 private:
  struct SavedPart {
    const char* name;
    void* data;
    std::size_t bytes;
  };

  [[nodiscard]] std::array<SavedPart, 3> saved_parts(int matrix) const;
  void describe_arena();

  Context& context_;
  Sizes sizes_;
  std::int64_t slots_;
  std::int64_t used_slots_ = 0;
  Buffer progress_;
  Buffer parts_;
  std::array<Buffer, 2> matrices_;
  Arena arena_{};
};

}  // namespace kiln::genetics::simulate
