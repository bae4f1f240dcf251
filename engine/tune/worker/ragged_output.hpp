#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tune/worker/guarded_array.hpp"
#include "tune/worker/inspector.hpp"
#include "tune/worker/list_statistics.hpp"

namespace kiln::tune {

/// The guarded memory of one ragged output, and what the reference put there.
class RaggedOutput {
 public:
  RaggedOutput(ArraySpec spec, Memory memory, Device& device, Stream& stream);

  /// For `StepRunner::Setup::make_room`. Poisoning would count as the variant's time, so only checks ask for
  /// it.
  RaggedView hand_out(std::int64_t lists, std::int64_t rows, bool poison);
  /// Whether the variant kept within the memory that it was handed.
  bool take_back();

  /// Keeps the content as the reference's for the next slab, or says why it cannot serve.
  std::optional<std::string> keep_as_reference();
  void forget_reference() { expected_.clear(); }
  [[nodiscard]] bool has_rows() const { return rows_ > 0; }
  /// Why the content fails the criterion, if it does. Raises `error` to its own.
  std::optional<std::string> objection(std::size_t slab, const Criterion& criterion, Inspector& inspector,
                                       double& error);

 private:
  struct Expected {
    std::vector<std::int64_t> offsets;
    Buffer data;
    std::optional<ListStatistics> statistics = {};  // Worked out when first needed.
  };

  void* hand_out(std::optional<GuardedArray>& array, std::size_t bytes, std::optional<std::uint8_t> fill);
  /// Unset if they are not sound.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> read_offsets() const;
  [[nodiscard]] ListStatistics statistics_of(const void* data, std::vector<std::int64_t> offsets) const;

  ArraySpec spec_;
  Memory memory_;
  Device& device_;
  Stream& stream_;
  std::optional<GuardedArray> data_;
  std::optional<GuardedArray> offsets_;
  std::int64_t lists_ = 0;
  std::int64_t rows_ = 0;
  std::vector<Expected> expected_;  // By slab.
};

}  // namespace kiln::tune
