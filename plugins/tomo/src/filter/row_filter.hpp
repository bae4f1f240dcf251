#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "common/counters.hpp"
#include "correct/calibrator.hpp"
#include "correct/normalizer.hpp"
#include "filter/response.hpp"

namespace kiln::tomo {

/// Convolves the rows of a step's input `sinogram` with a reconstruction filter. If the step is given
/// `flats`, the sinogram holds counts, which first become attenuation as in `tomo.flat_field`.
///
/// The variant of the job `filter_pack` picks the route: one fused kernel, or separate kernels around the
/// device's FFT library, a cache-sized chunk at a time.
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
    /// For half-acquisition: rows are weighted about the slab's input `center`, and extended with zeros
    /// beyond the edge that it is near.
    bool extends = false;
    std::optional<Calibrator::Setup> flat_field = {};
    std::int64_t fused_points = 0;  ///< What a thread of the fused kernel holds; 0 on the other route.

    [[nodiscard]] bool is_fused() const { return fused_points > 0; }
    [[nodiscard]] std::int64_t filtered_columns() const { return extends ? 2 * columns : columns; }
  };

  /// Reads the step's parameters `filter` and `padding`. Its manifest must list the jobs `filter_pack`,
  /// `filter_multiply` and `filter_unpack` and, if it takes flats, `flat_means` and `normalize`.
  static Setup declare(Step& step, const ArraySpec& sinogram, bool extends = false);
  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_rows);

  RowFilter(Context& context, const Setup& setup, std::int64_t max_rows);

  /// Filters the slab's sinogram into `out`, with rows of `filtered_columns`. Unless `peaks` is null, it gets
  /// the largest filtered magnitude of each row.
  void apply(const Slab& slab, float* out, float* peaks = nullptr);
  /// Where a centre on the detector lies in the filtered row.
  [[nodiscard]] double center_in_output(double center) const;
  /// Reports `non_finite_samples` and, with flats, the other counts of `tomo.flat_field`.
  void finish() const;
  void save(State& state) const;
  void restore(const State& state);

 private:
  void upload_extensions(const ArrayView& center, std::int64_t rows);
  void run_fused(std::vector<NamedArgument> arguments, std::int64_t lines);
  void run_in_chunks(const std::vector<NamedArgument>& shared_arguments, std::int64_t lines);

  Context& context_;
  Setup setup_;
  RepairCounters repairs_;  ///< A normalizer leaves the filter nothing to repair.
  std::optional<Calibrator> calibrator_;
  Buffer response_;
  Buffer extensions_;

  // The fused route.
  Buffer twiddles_;

  // The library's route.
  std::optional<Normalizer> normalizer_;
  Buffer attenuation_;  ///< Only where rows are extended; others are filtered in place.
  FftSpec chunk_;
  Buffer lines_;
  std::unique_ptr<Fft> fft_;
};

}  // namespace kiln::tomo
