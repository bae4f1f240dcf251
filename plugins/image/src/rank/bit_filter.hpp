// Erosion and dilation of masks, 32 elements to a word.
#pragma once

#include <kiln/task.hpp>
#include <vector>

#include "rank/footprint.hpp"

namespace kiln::image::ranks {

using ::image::ranks::Rule;

class BitFilter {
 public:
  /// Whether its kernels can take this footprint, and are the fastest for it.
  static bool suits(const Footprint& footprint, const Sizes& shape);
  /// `request` has the types of kernels/rank/keys.cuh.
  static void declare_jobs(Step& step, JobRequest request, const Sizes& window);
  static std::size_t scratch_bytes(const Sizes& window, std::size_t runs, const Sizes& results);

  /// `runs` must be sorted by length. No result may be larger than `results`.
  BitFilter(Context& context, const Sizes& window, const std::vector<Run>& runs, const Sizes& results);

  /// `padding` holds the samples, `rule`, and the extents of a copy that has all windows of the results.
  void run(std::vector<NamedArgument> padding, const Rule& rule, void* results, const Sizes& counts);

 private:
  void upload_rows(const Sizes& strides);

  Context& context_;
  Sizes window_;
  const std::vector<Run>& runs_;
  Buffer words_, eroded_, bundles_, offsets_;
  int bundle_count_ = 0;
  Sizes strides_ = {};  ///< Those for which `offsets_` was made.
};

}  // namespace kiln::image::ranks
