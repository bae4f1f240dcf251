#include "maps/segmentation.hpp"

#include <algorithm>
#include <utility>

namespace kiln::tract {
namespace segmentation {
namespace {

/// Returns whether the voxel has all six.
template <class Visit>
bool for_each_neighbour(const std::array<std::int64_t, 3>& shape, std::int64_t voxel, const Visit& visit) {
  int count = 0;
  std::int64_t stride = 1;
  std::int64_t rest = voxel;
  for (int axis = 2; axis >= 0; rest /= shape[axis], stride *= shape[axis--]) {
    for (const int step : {-1, 1}) {
      const std::int64_t index = rest % shape[axis] + step;
      if (index < 0 || index >= shape[axis]) continue;
      visit(voxel + step * stride);
      ++count;
    }
  }
  return count == 6;
}

struct Piece {
  std::vector<std::int64_t> voxels;
  bool is_enclosed = true;
};

/// Calls `take` with each connected piece of the voxels that have `value`.
template <class Take>
void for_each_piece(const BinaryImage& image, std::uint8_t value, const Take& take) {
  std::vector<std::uint8_t> unseen = image.voxels;
  for (std::int64_t start = 0; start < std::ssize(unseen); ++start) {
    Piece piece;
    const auto reach = [&](std::int64_t voxel) {
      if (std::exchange(unseen[voxel], 1 - value) == value) piece.voxels.push_back(voxel);
    };
    reach(start);
    for (std::size_t next = 0; next < piece.voxels.size(); ++next) {
      piece.is_enclosed &= for_each_neighbour(image.shape, piece.voxels[next], reach);
    }
    if (!piece.voxels.empty()) take(piece);
  }
}

}  // namespace
}  // namespace segmentation

ClassMeans otsu_classes(const std::vector<float>& values) {
  constexpr int bins = 256;
  const double width = std::ranges::max(values) / double{bins};
  if (!(width > 0)) return {};
  std::array<double, bins> counts{};
  std::array<double, bins> sums{};
  double total = 0;
  for (const float value : values) {
    const int bin = std::min(static_cast<int>(value / width), bins - 1);
    ++counts[bin];
    sums[bin] += value;
    total += value;
  }
  ClassMeans best{0, total / std::ssize(values)};
  double best_spread = 0;
  double dark_count = 0;
  double dark_sum = 0;
  for (int cut = 1; cut < bins; ++cut) {
    dark_count += counts[cut - 1];
    dark_sum += sums[cut - 1];
    if (dark_count == 0) continue;
    const double bright_count = std::ssize(values) - dark_count;
    const ClassMeans means{dark_sum / dark_count, (total - dark_sum) / bright_count};
    const double gap = means.bright - means.dark;
    if (const double spread = dark_count * bright_count * gap * gap; spread > best_spread) {
      best_spread = spread;
      best = means;
    }
  }
  return best;
}

void BinaryImage::keep_largest_piece() {
  std::vector<std::int64_t> largest;
  segmentation::for_each_piece(*this, 1, [&](segmentation::Piece& piece) {
    if (piece.voxels.size() > largest.size()) largest = std::move(piece.voxels);
  });
  std::ranges::fill(voxels, 0);
  for (const std::int64_t voxel : largest) voxels[voxel] = 1;
}

void BinaryImage::grow() {
  const std::vector<std::uint8_t> before = voxels;
  for (std::int64_t voxel = 0; voxel < std::ssize(before); ++voxel) {
    if (before[voxel] == 0) continue;
    segmentation::for_each_neighbour(shape, voxel, [&](std::int64_t neighbour) { voxels[neighbour] = 1; });
  }
}

void BinaryImage::fill_holes() {
  segmentation::for_each_piece(*this, 0, [&](const segmentation::Piece& piece) {
    if (!piece.is_enclosed) return;
    for (const std::int64_t voxel : piece.voxels) voxels[voxel] = 1;
  });
}

}  // namespace kiln::tract
