#include "regression/design.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>
#include <numeric>

#include "regression/eigensystem.hpp"

namespace kiln::genetics {
namespace {

struct ProductShape {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t row_stride;  ///< This and the next are the left factor's.
  std::int64_t depth_stride;
};

Buffer multiply(Context& context, const Buffer& left, const Buffer& right, const ProductShape& shape) {
  Buffer result = context.allocate(shape.rows * padded_row(shape.columns) * sizeof(double));
  context.launch("product", {{"left", left},
                             {"right", right},
                             {"result", result},
                             {"rows", shape.rows},
                             {"columns", padded_row(shape.columns)},
                             {"depth", shape.depth},
                             {"row_stride", shape.row_stride},
                             {"depth_stride", shape.depth_stride}});
  return result;
}

}  // namespace

void Design::declare(Step& step) {
  step.use("product");
  Eigensystem::declare(step);
}

std::size_t Design::scratch_bytes(const Panel& panel) {
  const std::int64_t lines = std::ssize(panel.trait);
  const std::int64_t markers = std::ssize(panel.markers);
  const std::int64_t order = std::min(lines, markers);
  return buffer_bytes<double>(padded_row(lines) * padded_row(markers)) +
         buffer_bytes<double>(order * padded_row(lines)) + Eigensystem::scratch_bytes(order);
}

Design::Design(Context& context, const Panel& panel)
    : panel_(panel), lines_(std::ssize(panel.trait)), markers_(std::ssize(panel.markers)), means_(markers_) {
  for (const std::int64_t line : panel.phenotyped) {
    std::ranges::transform(panel.genotypes_of(line), means_, means_.begin(), std::plus());
  }
  for (double& mean : means_) mean /= static_cast<double>(lines_);

  // Of X X' and X'X, the smaller is decomposed. The eigenvectors of the first are U, and those of the second
  // V.
  const bool is_wide = lines_ <= markers_;
  const std::int64_t order = std::min(lines_, markers_);
  const Eigensystem system = [&] {
    const Buffer factor = upload_markers(context, /*by_marker=*/is_wide);
    const Buffer gram =
        multiply(context, factor, factor, {order, order, std::max(lines_, markers_), 1, padded_row(order)});
    return Eigensystem(context, gram, static_cast<int>(order));
  }();
  const Buffer rows = is_wide ? system.vectors
                              : multiply(context, system.vectors, upload_markers(context, /*by_marker=*/true),
                                         {order, lines_, order, padded_row(order), 1});
  const std::int64_t stride = padded_row(lines_);
  directions_ = context.download<double>(rows.data(), order * stride);

  const double rounding = 1e-11 * std::ranges::max(system.values);
  for (std::int64_t k = 0; k < order; ++k) {
    if (system.values[k] <= rounding) continue;
    const double length = std::sqrt(system.values[k]);
    for (std::int64_t i = 0; i < lines_; ++i) {
      directions_[std::ssize(lengths_) * stride + i] = directions_[k * stride + i] / (is_wide ? 1 : length);
    }
    lengths_.push_back(length);
  }
  directions_.resize(lengths_.size() * stride);
}

std::vector<double> Design::project(const std::vector<double>& values) const {
  std::vector<double> coordinates;
  for (auto row = directions_.begin(); row != directions_.end(); row += padded_row(lines_)) {
    coordinates.push_back(std::transform_reduce(values.begin(), values.end(), row, 0.0));
  }
  return coordinates;
}

std::vector<double> Design::marker_effects(const std::vector<double>& coordinates) const {
  // V = X' U / D.
  std::vector<double> weights(lines_);
  for (std::int64_t k = 0; k < std::ssize(lengths_); ++k) {
    const double share = coordinates[k] / lengths_[k];
    for (std::int64_t i = 0; i < lines_; ++i) weights[i] += share * directions_[k * padded_row(lines_) + i];
  }
  std::vector<double> effects(markers_);
  for (std::int64_t i = 0; i < lines_; ++i) {
    const std::span<const double> row = panel_.genotypes_of(panel_.phenotyped[i]);
    for (std::int64_t j = 0; j < markers_; ++j) effects[j] += weights[i] * (row[j] - means_[j]);
  }
  return effects;
}

Buffer Design::upload_markers(Context& context, bool by_marker) const {
  const std::int64_t stride = padded_row(by_marker ? lines_ : markers_);
  std::vector<double> matrix((by_marker ? markers_ : lines_) * stride);
  for (std::int64_t i = 0; i < lines_; ++i) {
    const std::span<const double> row = panel_.genotypes_of(panel_.phenotyped[i]);
    for (std::int64_t j = 0; j < markers_; ++j)
      matrix[by_marker ? j * stride + i : i * stride + j] = row[j] - means_[j];
  }
  return context.upload(matrix);
}

}  // namespace kiln::genetics
