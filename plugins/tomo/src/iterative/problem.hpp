#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backproject/back_projector.hpp"
#include "iterative/grid.hpp"
#include "iterative/sweeper.hpp"
#include "project/projector.hpp"

namespace kiln::tomo {

/// What the solvers work on, for some slices and one size of grid: the projectors, the data, the weights of
/// the rays, and fields to work in.
class Problem {
 public:
  struct Setup {
    Projector::Setup forward;
    BackProjector::Setup back;
    int margin = 0;
    bool is_full_turn = false;
    bool adds_ripple = true;
    int images = 0;  ///< Fields of each kind, for the solver.
    int sinograms = 0;

    [[nodiscard]] Setup on(Grid grid) const;
  };

  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_slices);
  Problem(Context& context, Sweeper& sweeper, const Setup& setup, std::int64_t max_slices);

  /// Takes a slice of `measured` for each centre.
  void pose(const Field& measured, const std::vector<double>& centers);

  [[nodiscard]] Grid grid() const { return {side(), setup_.margin}; }
  [[nodiscard]] Extent image_extent() const { return {slices(), side(), side()}; }
  [[nodiscard]] Extent sinogram_extent() const { return {slices(), angles(), setup_.forward.columns}; }
  [[nodiscard]] int side() const { return setup_.forward.size; }
  [[nodiscard]] int angles() const { return static_cast<int>(setup_.back.angles); }
  [[nodiscard]] std::int64_t slices() const { return std::ssize(centers_); }

  /// What the projection of a slice should be. A solver may overwrite it.
  [[nodiscard]] Field data() const { return sinogram_in(data_); }
  /// How much each ray counts.
  [[nodiscard]] Field weights() const;
  /// The projection of ones.
  [[nodiscard]] Field lengths() const;
  /// The back projection of the weights: pi where every angle sees a pixel.
  [[nodiscard]] Field coverage() const;
  [[nodiscard]] Field zeros() const { return {constants_.as<float>(), 0, 0, nullptr}; }
  [[nodiscard]] Field ones() const {
    return {constants_.as<float>() + constants_.bytes() / 8, 0, 0, nullptr};
  }
  /// Their content is undefined until they are written or cleared.
  [[nodiscard]] Field image(int index) const { return image_in(images_.at(index)); }
  [[nodiscard]] Field sinogram(int index) const { return sinogram_in(sinograms_.at(index)); }
  void clear(const Field& field, const Extent& extent);

  /// The sweep that last wrote an operand must have been given these.
  [[nodiscard]] float* image_peaks() const { return projector_.peaks(); }
  [[nodiscard]] float* sinogram_peaks() const { return back_projector_.peaks(); }
  void project(const Field& image, const Field& sinogram);
  /// The transpose of `project`, times pi over the count of angles.
  void backproject(const Field& sinogram, const Field& image);

  /// out = weights * (first + factor * second)
  void combine(const Extent& extent, const Field& out, const Field& first, const std::vector<double>& factors,
               const Field& second, const Field& weights, float* peaks = nullptr);

 private:
  [[nodiscard]] Field image_in(const Buffer& buffer) const;
  [[nodiscard]] Field sinogram_in(const Buffer& buffer) const;
  void weigh_rays();

  Context& context_;
  Sweeper& sweeper_;
  Setup setup_;
  Projector projector_;
  BackProjector back_projector_;
  Buffer constants_;
  Buffer directions_;
  Buffer centers_on_device_;
  Buffer weights_;
  Buffer lengths_;
  Buffer coverage_;
  Buffer data_;
  std::vector<Buffer> images_;
  std::vector<Buffer> sinograms_;
  std::vector<double> centers_;  ///< On the widened detector.
  std::vector<double> weighed_centers_;
};

}  // namespace kiln::tomo
