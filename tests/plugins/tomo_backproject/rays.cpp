#include "plugins/tomo_backproject/rays.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::test {
namespace {

double squared_norm(const Vector& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

Vector plus(Vector first, double factor, const Vector& second) {
  for (std::size_t i = 0; i < first.size(); ++i) first[i] += factor * second[i];
  return first;
}

}  // namespace

Rays::Rays(const Scan& scan, int row)
    : side_(scan.side()), rays_(static_cast<int>(scan.degrees.size()) * scan.columns) {
  const double middle = (side_ - 1) / 2.0;
  const double center = scan.centers[scan.centers.size() == 1 ? 0 : row];
  for (int angle = 0; angle < std::ssize(scan.degrees); ++angle) {
    const double cosine = std::cos(scan.degrees[angle] * std::numbers::pi / 180);
    const double sine = std::sin(scan.degrees[angle] * std::numbers::pi / 180);
    for (int pixel = 0; pixel < side_ * side_; ++pixel) {
      const int y = pixel / side_;
      const double s = center + (pixel % side_ - middle) * cosine - (y - middle) * sine;
      const int below = static_cast<int>(std::floor(s));
      for (int bin = std::max(below, 0); bin <= std::min(below + 1, scan.columns - 1); ++bin)
        entries_.push_back({angle * scan.columns + bin, pixel, 1 - std::abs(s - bin)});
    }
  }
}

Vector Rays::project(const Vector& image) const {
  Vector sinogram(rays_);
  for (const Entry& entry : entries_) sinogram[entry.ray] += entry.weight * image[entry.pixel];
  return sinogram;
}

Vector Rays::transposed(const Vector& sinogram) const {
  Vector image(std::int64_t{side_} * side_);
  for (const Entry& entry : entries_) image[entry.pixel] += entry.weight * sinogram[entry.ray];
  return image;
}

Vector Rays::lengths() const {
  Vector sums = project(Vector(std::int64_t{side_} * side_, 1));
  for (double& sum : sums) sum = std::max(sum, 1.0);
  return sums;
}

Vector Rays::sirt(const Vector& data, Vector image, int iterations, double minimum, double maximum) const {
  const Vector length = lengths();
  const Vector coverage = transposed(Vector(rays_, 1));
  while (iterations-- > 0) {
    Vector residual = plus(data, -1, project(image));
    for (int i = 0; i < rays_; ++i) residual[i] /= length[i];
    const Vector change = transposed(residual);
    for (std::size_t i = 0; i < image.size(); ++i)
      image[i] = std::clamp(image[i] + change[i] / std::max(coverage[i], 1.0), minimum, maximum);
  }
  return image;
}

Vector Rays::cgls(const Vector& data, Vector image, int iterations) const {
  Vector residual = plus(data, -1, project(image));
  Vector gradient = transposed(residual);
  Vector direction = gradient;
  while (iterations-- > 0 && squared_norm(gradient) > 0) {
    const Vector change = project(direction);
    const double steepness = squared_norm(gradient);
    const double step = steepness / squared_norm(change);
    image = plus(image, step, direction);
    residual = plus(residual, -step, change);
    gradient = transposed(residual);
    direction = plus(gradient, squared_norm(gradient) / steepness, direction);
  }
  return image;
}

Vector Rays::least_variation(const Vector& data, double strength, double minimum) const {
  const Vector length = lengths();
  const double step =
      1 / std::sqrt(std::ranges::max(length) * std::ranges::max(transposed(Vector(rays_, 1))) + 8);
  const int pixels = side_ * side_;
  Vector image(pixels), ahead(pixels), right(pixels), down(pixels), dual(rays_);
  for (int iteration = 0; iteration < 20000; ++iteration) {
    dual = plus(dual, step, plus(project(ahead), -1, data));
    for (int i = 0; i < rays_; ++i) dual[i] /= 1 + step * length[i];
    Vector force = transposed(dual);
    for (int i = 0; i < pixels; ++i) {
      const int beside = i % side_ < side_ - 1 ? i + 1 : i;
      const int below = i + side_ < pixels ? i + side_ : i;
      right[i] += step * (ahead[beside] - ahead[i]);
      down[i] += step * (ahead[below] - ahead[i]);
      const double excess = std::max(std::hypot(right[i], down[i]) / strength, 1.0);
      right[i] /= excess;
      down[i] /= excess;
      force[beside] += right[i];
      force[below] += down[i];
      force[i] -= right[i] + down[i];
    }
    for (int i = 0; i < pixels; ++i) {
      const double next = std::max(image[i] - step * force[i], minimum);
      ahead[i] = 2 * next - image[i];
      image[i] = next;
    }
  }
  return image;
}

Vector reference_projection(const Scan& scan, const Vector& volume) {
  const std::int64_t pixels = std::int64_t{scan.side()} * scan.side();
  Vector sinogram(scan.degrees.size() * scan.rows * scan.columns);
  Rays rays(scan, 0);
  for (int row = 0; row < scan.rows; ++row) {
    if (scan.centers.size() > 1) rays = Rays(scan, row);
    const Vector lines = rays.project({volume.begin() + row * pixels, volume.begin() + (row + 1) * pixels});
    for (std::size_t i = 0; i < lines.size(); ++i)
      sinogram[(i / scan.columns * scan.rows + row) * scan.columns + i % scan.columns] = lines[i];
  }
  return sinogram;
}

Vector row_of(const Scan& scan, int row) {
  Vector lines(scan.degrees.size() * scan.columns);
  for (std::size_t i = 0; i < lines.size(); ++i)
    lines[i] = scan.sinogram[(i / scan.columns * scan.rows + row) * scan.columns + i % scan.columns];
  return lines;
}

}  // namespace kiln::test
