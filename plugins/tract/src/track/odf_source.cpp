#include "track/odf_source.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <numbers>

#include "common/gradients.hpp"
#include "common/harmonics.hpp"
#include "common/voxel_order.hpp"

namespace kiln::tract::track {
namespace {

constexpr double highest_leverage = 0.999;

int padded(int count, int multiple = column_multiple) { return static_cast<int>(round_up(count, multiple)); }

Grid trackable_grid(const ArraySpec& image, std::string_view what) {
  const Grid grid = grid_of(image, what);
  if (std::ranges::max(grid.shape) > Position::largest_size || grid.voxels() == 0 ||
      grid.voxels() > INT32_MAX) {
    refuse("{} is {}; tracking takes 1 to {} voxels along each axis, and fewer than 2^31 in all", what,
           image.to_string(), Position::largest_size);
  }
  return grid;
}

void require_residuals(const Step& step, const ShellModel& shell, const Gradients& gradients, int order) {
  const auto worst = std::ranges::max_element(shell.leverage);
  if (*worst <= highest_leverage) return;
  step.refuse_param(
      "sh_order",
      fmt::format(
          "harmonics of order {} pass through volume {} whatever its signal (its leverage is {:.5f}), "
          "which leaves no residual to resample; lower `sh_order`",
          order, gradients.weighted_volumes[worst - shell.leverage.begin()], *worst));
}

// The residuals of the plain fit, each divided by sqrt(1 - leverage), less their mean.
Matrix residual_matrix(const ShellModel& shell) {
  Matrix residuals = shell.orthonormal * shell.orthonormal.transposed();
  const int count = residuals.rows;
  for (int j = 0; j < count; ++j) {
    double sum = 0;
    for (int i = 0; i < count; ++i)
      sum += residuals(i, j) = ((i == j ? 1 : 0) - residuals(i, j)) / std::sqrt(1 - shell.leverage[i]);
    for (int i = 0; i < count; ++i) residuals(i, j) -= sum / count;
  }
  return residuals;
}

// The basis is scaled so that no coefficient is larger than the signals.
void add_plain_fit(OdfSource& source, const ShellModel& shell, const Gradients& gradients) {
  const int count = coefficient_count(source.order);
  const double norm = std::sqrt(source.directions);
  const Matrix residuals = residual_matrix(shell);
  source.to_record = Matrix(static_cast<int>(source.volumes.size()),
                            padded(count + source.directions + source.b0_count, record_multiple));
  source.synthesis = Matrix(padded(count), padded(source.directions));
  for (int j = 0; j < source.directions; ++j) {
    const int volume = gradients.weighted_volumes[j];
    for (int k = 0; k < count; ++k) {
      source.to_record(volume, k) = shell.orthonormal(j, k) / norm;
      source.synthesis(k, j) = shell.orthonormal(j, k) * norm;
    }
    for (int i = 0; i < source.directions; ++i) source.to_record(volume, count + i) = residuals(i, j);
  }
  for (int i = 0; i < source.b0_count; ++i)
    source.to_record(gradients.b0_volumes[i], count + source.directions + i) = 1;
}

// For the terms of kernels/track/signal.cuh. CSA's is ln(-ln E) / ln 2 plus a constant, which only the
// coefficient of degree 0 would show.
Matrix analysis_matrix(Model model, const ShellModel& shell) {
  const Matrix weights = qball_weights(shell, model == Model::opdt);
  const double factor = model == Model::csa ? std::numbers::ln2 : 1;
  const int count = shell.inverse.rows;
  const int rows = padded(weights.rows);
  Matrix analysis(weights.columns / count * rows, padded(count));
  for (int i = 0; i < weights.rows; ++i) {
    for (int k = 0; k < weights.columns; ++k)
      analysis(k / count * rows + i, k % count) = factor * weights(i, k);
  }
  return analysis;
}

// Resampling needs a fair number of residuals.
int default_order(const Gradients& gradients) {
  int order = highest_order(gradients, 6);
  while (order > 2 && 4 * std::ssize(gradients.directions) < std::int64_t{5} * coefficient_count(order))
    order -= 2;
  return order;
}

}  // namespace

OdfSource resampled_source(const Step& step) {
  const Gradients gradients = gradients_of(step.input("dwi"));
  OdfSource source{"dwi", trackable_grid(step.input("dwi"), "the scan")};
  source.model = step.param("model").as_string() == "csa" ? Model::csa : Model::opdt;
  source.directions = static_cast<int>(gradients.weighted_volumes.size());
  source.b0_count = static_cast<int>(gradients.b0_volumes.size());
  const Value& order = step.param("sh_order");
  source.order = order.is_null() ? default_order(gradients) : static_cast<int>(order.as_int());
  source.min_signal = step.param("min_signal").as_number();
  source.volumes = gradients.weighted_volumes;
  source.volumes.insert(source.volumes.end(), gradients.b0_volumes.begin(), gradients.b0_volumes.end());

  const ShellModel shell = shell_model(gradients, source.order, step.param("smoothing").as_number());
  require_residuals(step, shell, gradients, source.order);
  add_plain_fit(source, shell, gradients);
  source.analysis = analysis_matrix(source.model, shell);
  return source;
}

OdfSource given_source(const Step& step) {
  const ArraySpec& image = step.input("coefficients");
  OdfSource source{"coefficients", trackable_grid(image, "the input 'coefficients'")};
  require_noted_voxel_order(image, "the input 'coefficients'");
  source.order = order_of(image.axes[3].size);
  if (source.order == 0) refuse("the input 'coefficients' has one for each voxel, which gives no direction");
  const int count = coefficient_count(source.order);
  source.to_record = Matrix(count, padded(count, record_multiple));
  for (int k = 0; k < count; ++k) source.to_record(k, k) = 1;
  return source;
}

}  // namespace kiln::tract::track
