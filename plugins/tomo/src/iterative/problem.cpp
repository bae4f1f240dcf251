#include "iterative/problem.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>
#include <utility>

namespace kiln::tomo {
namespace {

/// The floats in each of a problem's buffers.
struct ProblemSizes {
  std::int64_t constants, directions, weights, lengths, coverage, image, sinogram;

  ProblemSizes(const Problem::Setup& setup, std::int64_t slices) {
    const std::int64_t side = setup.forward.size;
    const std::int64_t columns = setup.forward.columns;
    const std::int64_t geometries = setup.back.per_row ? slices : 1;
    constants = 2 * std::max(side, columns);
    directions = 2 * setup.back.angles;
    weights = geometries * columns;
    lengths = weights * setup.back.angles;
    coverage = geometries * side * side;
    image = slices * side * side;
    sinogram = slices * columns * setup.back.angles;
  }
};

std::vector<float> folded_directions(const std::vector<double>& radians) {
  std::vector<float> directions;
  for (const double angle : radians) {
    const auto [smaller, larger] = std::minmax({std::abs(std::cos(angle)), std::abs(std::sin(angle))});
    directions.insert(directions.end(), {static_cast<float>(larger), static_cast<float>(smaller)});
  }
  return directions;
}

}  // namespace

Problem::Setup Problem::Setup::on(Grid grid) const {
  Setup moved = *this;
  moved.back.size = moved.forward.size = grid.side;
  moved.back.columns = moved.forward.columns = forward.columns + 2 * (grid.margin - margin);
  moved.margin = grid.margin;
  return moved;
}

std::size_t Problem::scratch_bytes(const Setup& setup, std::int64_t max_slices) {
  const ProblemSizes sizes(setup, max_slices);
  std::size_t bytes = Projector::scratch_bytes(setup.forward, max_slices) +
                      BackProjector::scratch_bytes(setup.back, max_slices) + buffer_bytes<double>(max_slices);
  for (const std::int64_t floats :
       {sizes.constants, sizes.directions, sizes.weights, sizes.lengths, sizes.coverage})
    bytes += buffer_bytes<float>(floats);
  return bytes + setup.images * buffer_bytes<float>(sizes.image) +
         (setup.sinograms + 1) * buffer_bytes<float>(sizes.sinogram);
}

Problem::Problem(Context& context, Sweeper& sweeper, const Setup& setup, std::int64_t max_slices)
    : context_(context),
      sweeper_(sweeper),
      setup_(setup),
      projector_(context, setup.forward, max_slices),
      back_projector_(context, setup.back, max_slices),
      directions_(context.upload(folded_directions(setup.forward.radians))),
      centers_on_device_(context.allocate(max_slices * sizeof(double))) {
  const ProblemSizes sizes(setup, max_slices);
  std::vector<float> zeros_then_ones(sizes.constants / 2);
  zeros_then_ones.resize(sizes.constants, 1);
  constants_ = context.upload(zeros_then_ones);
  const auto floats = [&](std::int64_t count) { return context.allocate(count * sizeof(float)); };
  weights_ = floats(sizes.weights);
  lengths_ = floats(sizes.lengths);
  coverage_ = floats(sizes.coverage);
  data_ = floats(sizes.sinogram);
  while (std::ssize(images_) < setup.images) images_.push_back(floats(sizes.image));
  while (std::ssize(sinograms_) < setup.sinograms) sinograms_.push_back(floats(sizes.sinogram));
}

Field Problem::image_in(const Buffer& buffer) const {
  return {buffer.as<float>(), std::int64_t{side()} * side(), side(), nullptr};
}

Field Problem::sinogram_in(const Buffer& buffer) const {
  return {buffer.as<float>(), setup_.forward.columns, slices() * setup_.forward.columns, nullptr};
}

Field Problem::weights() const {
  return {weights_.as<float>(), setup_.back.per_row ? setup_.forward.columns : 0, 0, nullptr};
}

Field Problem::lengths() const {
  return setup_.back.per_row ? sinogram_in(lengths_)
                             : Field{lengths_.as<float>(), 0, setup_.forward.columns, nullptr};
}

Field Problem::coverage() const {
  return setup_.back.per_row ? image_in(coverage_) : Field{coverage_.as<float>(), 0, side(), nullptr};
}

void Problem::clear(const Field& field, const Extent& extent) {
  context_.fill(field.data, 0, extent.elements() * sizeof(float));
}

void Problem::project(const Field& image, const Field& sinogram) {
  projector_.apply(image.data, centers_, sinogram.data);
}

void Problem::backproject(const Field& sinogram, const Field& image) {
  Slab slab;
  slab.inputs["center"] = {centers_.data(), DType::float64, {slices()}, {0}};
  slab.outputs["volume"] = {image.data, DType::float32, {slices(), side(), side()}, {0, 0, 0}};
  back_projector_.apply(sinogram.data, slab);
}

void Problem::combine(const Extent& extent, const Field& out, const Field& first,
                      const std::vector<double>& factors, const Field& second, const Field& weights,
                      float* peaks) {
  sweeper_.run(
      "solver_combine", extent,
      {{"first", first}, sweeper_.factors(factors), {"second", second}, {"weights", weights}, {"out", out}},
      peaks);
}

void Problem::weigh_rays() {
  const int columns = setup_.forward.columns;
  const int margin = setup_.margin;
  std::vector<float> values(slices() * columns, 1);
  for (std::int64_t i = 0; setup_.is_full_turn && i < std::ssize(values); ++i) {
    values[i] = static_cast<float>(overlap_weight(static_cast<double>(i % columns - margin),
                                                  centers_[i / columns] - margin, columns - 2 * margin));
  }
  context_.upload(weights_.data(), values.data(), values.size() * sizeof(float));

  const std::vector<double> none(slices());
  combine(image_extent(), image(0), ones(), none, zeros(), ones(), image_peaks());
  project(image(0), lengths());
  combine(sinogram_extent(), data(), ones(), none, zeros(), weights(), sinogram_peaks());
  backproject(data(), coverage());
}

void Problem::pose(const Field& measured, const std::vector<double>& centers) {
  std::vector<double> shifted = centers;
  for (double& center : shifted) center += setup_.margin;
  // Slices with one centre share their weights, also from slab to slab.
  centers_ = setup_.back.per_row ? shifted : std::vector{shifted[0]};
  if (centers_ != std::exchange(weighed_centers_, centers_)) weigh_rays();
  centers_ = shifted;

  context_.upload(centers_on_device_.data(), centers_.data(), centers_.size() * sizeof(double));
  sweeper_.run("solver_prepare", sinogram_extent(),
               {{"measured", measured},
                {"lengths", lengths()},
                {"out", data()},
                {"directions", directions_},
                {"centers", centers_on_device_},
                {"side", side()},
                {"margin", setup_.margin},
                {"adds_ripple", setup_.adds_ripple}});
}

}  // namespace kiln::tomo
