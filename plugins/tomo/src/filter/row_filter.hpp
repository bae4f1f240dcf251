#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <memory>

#include "common/counters.hpp"
#include "filter/response.hpp"

namespace kiln::tomo {

/// Convolves the rows of a sinogram with a reconstruction filter, a cache-sized chunk at a time.
///
/// The response is real and even, so two angles of one detector row travel as one complex line. Different
/// detector rows never share a line: a slice depends neither on its neighbours nor on where slabs are cut.
class RowFilter {
 public:
  struct Setup {
    Window window = Window::none;
    bool pad_with_edge = true;
    std::int64_t angles = 0;
    std::int64_t columns = 0;
  };

  /// Reads the step's parameters `filter` and `padding`, and declares the jobs `filter_pack`,
  /// `filter_multiply` and `filter_unpack`, which its manifest must list.
  static Setup declare(Step& step, const ArraySpec& sinogram);
  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_rows);

  RowFilter(Context& context, const Setup& setup, std::int64_t max_rows);

  /// Filters a packed (angle, `rows`, column) block on the device; `out` may be `in`. Samples that are not
  /// finite are replaced first, and counted if they lie in one of the `counted_rows`.
  void apply(const float* in, float* out, std::int64_t rows, Range counted_rows);
  void apply(const float* in, float* out, std::int64_t rows) { apply(in, out, rows, {0, rows}); }
  /// Reports `non_finite_samples`.
  void finish() const { repairs_.report(); }

 private:
  Context& context_;
  Setup setup_;
  FftSpec chunk_;
  Buffer lines_;
  Buffer response_;
  std::unique_ptr<Fft> fft_;
  RepairCounters repairs_;
};

}  // namespace kiln::tomo
