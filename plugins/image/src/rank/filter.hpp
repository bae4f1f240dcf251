// Runs the passes of rank filters, one after another, over a slab.
#pragma once

#include <array>
#include <kiln/task.hpp>
#include <memory>
#include <span>
#include <vector>

#include "rank/bit_filter.hpp"
#include "rank/passes.hpp"

namespace kiln::image::ranks {

/// A packed part of the image.
struct Block {
  void* data = nullptr;
  Sizes begin = {};
  Sizes count = {};

  static Block of(const ArrayView& view);
};

/// One use of a filter.
struct Stage {
  Rule rule = {};
  bool is_mirrored = false;  ///< An even window then reaches further ahead than back.
};

struct FilterPlan {
  Sizes shape = {};
  std::size_t sample_bytes = 0;
  Sizes window = {};
  std::vector<Pass> passes;
  std::int64_t most_stages = 1;  ///< In one call of `Filter::apply`.

  /// How far from an output its inputs may lie.
  [[nodiscard]] std::int64_t reach(int axis) const { return most_stages * (window[axis] / 2); }
  /// What a `Filter` allocates for results of at most these sizes.
  [[nodiscard]] std::size_t scratch_bytes(const Sizes& results) const;
};

class Filter {
 public:
  Filter(Context& context, const FilterPlan& plan, const Sizes& results);

  /// `from` must hold all of the image that lies within the plan's reach of `to`.
  void apply(std::span<const Stage> stages, Block from, const Block& to);

 private:
  void run(const Pass& pass, const Stage& stage, const Block& from, const Block& to);
  void run_padded(const Pass& pass, const Stage& stage, const Block& from, const Block& to);
  [[nodiscard]] std::vector<NamedArgument> arguments(const Pass& pass, const Stage& stage, const Block& from,
                                                     const Block& to) const;

  Context& context_;
  const FilterPlan& plan_;
  std::array<Buffer, 2> between_;  ///< The results of passes, in turn.
  std::array<Buffer, 2> padded_;
  Buffer runs_;
  std::unique_ptr<BitFilter> bits_;
};

}  // namespace kiln::image::ranks
