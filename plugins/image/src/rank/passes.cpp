#include "rank/passes.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "rank/bit_filter.hpp"
#include "rank/network.hpp"

namespace kiln::image::ranks {
namespace {

// Larger networks take too long to compile, or keep too much out of registers.
constexpr std::int64_t max_network_sorted = 343;
constexpr std::int64_t max_network_runs = 480;
constexpr std::int64_t max_network_side = 65;
constexpr std::int64_t max_network_height = 31;
constexpr std::int64_t max_network_line = 257;
/// A larger box is faster axis by axis.
constexpr std::int64_t max_network_box = 11;
/// A last axis this short, such as colours, would leave a tile nearly empty.
constexpr std::int64_t max_channels = 8;

int fraction_bits(DType dtype) {
  if (dtype == DType::float64) return 52;
  if (dtype == DType::float32) return 23;
  return dtype == DType::float16 ? 10 : 0;
}

/// None if the window spans all four axes.
std::optional<Roles> network_roles(const Sizes& shape, const Sizes& window) {
  Roles roles = {0, 1, 2, 3};
  if (window[last_axis] == 1 && shape[last_axis] <= max_channels && shape[2] > shape[last_axis])
    roles = {3, 0, 1, 2};
  // The planes should be an axis that the window spans, and the items must not be.
  const auto worth = [&](int axis) { return std::pair{window[axis], shape[axis] > 1}; };
  std::ranges::stable_sort(roles.begin(), roles.end() - 1, {}, worth);
  if (worth(roles[1]) != worth(roles[2])) std::swap(roles[1], roles[2]);
  if (window[roles[0]] > 1) return {};
  return roles;
}

bool fits_network(const Footprint& footprint, int rank, const Roles& roles) {
  const std::int64_t depth = footprint.window[roles[1]];
  const std::int64_t height = footprint.window[roles[2]];
  const std::int64_t width = footprint.window[roles[3]];
  const std::int64_t max_width = height > 1  ? max_network_height
                                 : depth > 1 ? max_network_side
                                             : max_network_line;
  if (depth > max_network_side || height > max_network_height || width > max_width) return false;
  if (rank > 0) return footprint.points() <= max_network_sorted;
  return footprint.is_box() || footprint.points() / width <= max_network_runs;
}

Pass by_runs(Method method, const Footprint& footprint, int rank) {
  Pass pass{.method = method, .window = footprint.window, .rank = rank, .runs = footprint.runs()};
  std::ranges::stable_sort(pass.runs, {}, &Run::length);
  return pass;
}

class PassPlanner {
 public:
  PassPlanner(Step& step, const Footprint& whole)
      : step_(step), shape_(sizes_of(step.input("image").shape())) {
    const DType given = step.input("image").dtype;
    const DType dtype = given == DType::boolean ? DType::uint8 : given;
    double padded = 1;
    for (int axis = 0; axis < axis_count; ++axis)
      padded *= static_cast<double>(shape_[axis] + whole.window[axis] - 1);
    // Tiles overhang the image, and mirrored axes have twice its period.
    const bool is_small = padded < std::numeric_limits<int>::max() / 4.0;
    request_.constants = {{"SAMPLE_TYPE", kernel_type_of(dtype)},
                          {"KEY_TYPE", kernel_type_of(key_type_of(dtype))},
                          {"INDEX_TYPE", kernel_type_of(is_small ? DType::int32 : DType::int64)},
                          {"FRACTION_BITS", fraction_bits(dtype)},
                          {"IS_SIGNED", dtype != key_type_of(dtype)}};
    request_.facts = {{"key_bytes", size_of(dtype)}};
  }

  Pass whole(const Footprint& footprint, int rank) {
    const std::optional<Roles> roles = network_roles(shape_, footprint.window);
    if (roles && fits_network(footprint, rank, *roles)) return network(footprint, rank, *roles);
    JobRequest request = request_;
    request.facts.emplace_back("row_length", shape_[last_axis]);
    step_.use("rank_pad", request);
    step_.use(rank == 0 ? "rank_runs" : "rank_search", request);
    if (rank == 0) step_.use("rank_doubling", request_);
    return by_runs(rank == 0 ? Method::runs : Method::search, footprint, rank);
  }

  Pass on_bits(const Footprint& footprint) {
    BitFilter::declare_jobs(step_, request_, footprint.window);
    return by_runs(Method::bits, footprint, 0);
  }

  std::vector<Pass> axis_by_axis(const Sizes& window) {
    std::vector<Pass> passes;
    for (int axis = 0; axis < last_axis; ++axis) {
      if (window[axis] == 1) continue;
      Pass& pass = passes.emplace_back(Pass{Method::lines, {1, 1, 1, 1}});
      pass.window[axis] = window[axis];
      std::swap(pass.roles[1], pass.roles[axis]);
    }
    JobRequest request = request_;
    request.facts.emplace_back("longest", std::max({window[0], window[1], window[2]}));
    if (!passes.empty()) step_.use("rank_lines", request);
    if (window[last_axis] > 1) passes.push_back(whole({Outline::box, {1, 1, 1, window[last_axis]}}, 0));
    return passes;
  }

 private:
  Pass network(const Footprint& footprint, int rank, const Roles& roles) {
    std::vector<Point> points;
    for (const Run& run : footprint.runs()) {
      for (int step = 0; step < run.length; ++step) {
        const std::array at = {run.start[0], run.start[1], run.start[2], run.start[3] + step};
        points.push_back({at[roles[1]], at[roles[2]], at[roles[3]]});
      }
    }
    std::sort(points.begin(), points.end());
    JobRequest request = request_;
    request.constants.insert(request.constants.end(),
                             {{"WINDOW_Z", footprint.window[roles[1]]},
                              {"WINDOW_Y", footprint.window[roles[2]]},
                              {"WINDOW_X", footprint.window[roles[3]]},
                              {"ONE_ROW", shape_[roles[2]] == 1 && footprint.window[roles[2]] == 1}});
    request.facts.insert(request.facts.end(), {{"points", points.size()}, {"rank", rank}});
    // The source depends on the variant, so the job is declared again once that is known.
    const Value macros = step_.use("rank_network", request);
    const auto patch = [&](const char* name) { return static_cast<int>(member(macros, name).as_int()); };
    request.generated = network_source(points, rank, {patch("PATCH_Z"), patch("PATCH_Y"), patch("PATCH_X")});
    step_.use("rank_network", request);
    return {Method::network, footprint.window, roles, rank};
  }

  Step& step_;
  Sizes shape_;
  JobRequest request_;
};

}  // namespace

int span_of(const Run& run) { return static_cast<int>(std::bit_floor(std::max(run.length - 1U, 1U))); }

DType key_type_of(DType dtype) {
  const std::size_t bytes = size_of(dtype);
  if (bytes <= 2) return bytes == 1 ? DType::uint8 : DType::uint16;
  return bytes == 4 ? DType::uint32 : DType::uint64;
}

std::vector<Pass> plan_passes(Step& step, const Footprint& footprint, int rank) {
  PassPlanner planner(step, footprint);
  const ArraySpec& image = step.input("image");
  if (rank == 0 && image.dtype == DType::boolean && BitFilter::suits(footprint, sizes_of(image.shape())))
    return {planner.on_bits(footprint)};
  const Sizes& window = footprint.window;
  const bool is_large = std::ranges::max(window) > max_network_box || std::ranges::min(window) > 1;
  if (rank == 0 && footprint.is_box() && is_large) return planner.axis_by_axis(window);
  return {planner.whole(footprint, rank)};
}

}  // namespace kiln::image::ranks
