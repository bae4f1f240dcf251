// NumPy's bins, and the task that counts an image's elements into them.
#pragma once

#include <cstdint>
#include <kiln/task.hpp>
#include <optional>
#include <vector>

#include "kernels/measure/bins.cuh"
#include "measure/totals.hpp"

namespace kiln::image::measure {

using namespace ::image::measure;

/// Whether NumPy computes an image's bins in single precision.
inline bool has_narrow_bins(DType image) { return image == DType::float32 || image == DType::float16; }

/// Whether kernels hold its elements as floats, rather than doubles.
inline bool is_held_as_float(DType image) { return image == DType::float32 || size_of(image) <= 2; }

/// The edges of equal bins over a range that the user gave, to the bit as NumPy has them.
std::vector<double> edges_over(double low, double high, int bins, DType image);
/// The same between an image's own extremes, which are NaN if it has none.
std::vector<double> edges_between_extremes(double least, double greatest, int bins, DType image);

/// The device memory of a `CountingTask`.
std::size_t counting_bytes(std::int64_t bins);

/// Counts the input `image`, where the input `mask` lets it.
class CountingTask : public Task {
 public:
  explicit CountingTask(Context& context) : context_(context), totals_(context) {}

  void run(const Slab& slab) override;
  State save(const Slab& /*whole_ports*/) override { return totals_.save(); }
  void restore(const State& state, const Slab& /*whole_ports*/) override { totals_.restore(state); }

 protected:
  /// Called once, with the first slab.
  virtual Bins make_bins(const Slab& slab) = 0;
  Bins bins_with(std::vector<double> edges, DType image);

  Context& context_;
  Totals totals_;

 private:
  std::optional<Bins> bins_;
  Buffer edges_;
};

}  // namespace kiln::image::measure
