#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "common/axes.hpp"
#include "kiln/parts.hpp"
#include "read/frames.hpp"

namespace kiln::tomo {
namespace {

/// Sums over frames, for the pixels of one piece.
class PixelSums {
 public:
  explicit PixelSums(std::int64_t pixels) : sums_(pixels), counts_(pixels) {}

  void add(const float* frames, std::int64_t count) {
    constexpr std::int64_t run = 4096;
    const std::int64_t pixels = std::ssize(sums_);
    parallel_for(ceil_div(pixels, run), [&](std::size_t index) {
      const std::int64_t first = static_cast<std::int64_t>(index) * run;
      for (std::int64_t frame = 0; frame < count; ++frame)
        add_run(frames + frame * pixels + first, first, std::min(run, pixels - first));
    });
  }

  void store_means(float* means) const {
    for (std::size_t i = 0; i < sums_.size(); ++i)
      means[i] = counts_[i] > 0 ? static_cast<float>(sums_[i] / counts_[i]) : NAN;
  }

 private:
  void add_run(const float* samples, std::int64_t first, std::int64_t size) {
    double* sums = sums_.data() + first;
    int* counts = counts_.data() + first;
    for (std::int64_t i = 0; i < size; ++i) {
      // As in the kernels, fill values count as not finite.
      const bool is_usable = std::abs(samples[i]) <= 1e30F;
      const float sample = is_usable ? samples[i] : 0.0F;
      sums[i] += sample;
      counts[i] += is_usable;
    }
  }

  std::vector<double> sums_;
  std::vector<int> counts_;
};

class MeanFrame : public formats::ArrayReader {
 public:
  explicit MeanFrame(Frames stack)
      : ArrayReader(
            stack->name(), ArraySpec::of(DType::float32, one_frame_of(*stack)),
            // Pieces would be too few for all threads, so the reading and adding within one are shared.
            one_frame_of(*stack)),
        stack_(std::move(stack)) {}

  [[nodiscard]] std::vector<formats::StreamAxis> stream_axes() const override {
    return stack_->stream_axes();
  }

 private:
  static Shape one_frame_of(const ArrayReader& stack) {
    return {1, stack.spec().axes[row_axis].size, stack.spec().axes[column_axis].size};
  }

  void read_piece(const ArrayView& piece) const override {
    const std::int64_t count = stack_->spec().axes[frame_axis].size;
    const std::int64_t batch = std::min(round_up(8, stack_->block()[frame_axis]), count);
    const auto samples = std::make_unique_for_overwrite<float[]>(batch * piece.elements());
    PixelSums sums(piece.elements());
    ArrayView frames = piece;
    frames.data = samples.get();
    for (std::int64_t first = 0; first < count; first += batch) {
      frames.offset[frame_axis] = first;
      frames.shape[frame_axis] = std::min(batch, count - first);
      stack_->read(frames);
      sums.add(samples.get(), frames.shape[frame_axis]);
    }
    sums.store_means(piece.as<float>());
  }

  Frames stack_;
};

}  // namespace

Frames mean_frame(Frames stack) { return std::make_shared<MeanFrame>(std::move(stack)); }

}  // namespace kiln::tomo
