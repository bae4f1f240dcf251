#include "smooth/passes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiln::image::smooth {
namespace {

/// The most taps that the tiled kernel's registers hold.
struct TapLimits {
  std::size_t plane;   ///< Along y and x.
  std::size_t volume;  ///< Along each axis, if z is among them.
};
constexpr TapLimits float_limits = {.plane = 49, .volume = 21};
constexpr TapLimits double_limits = {.plane = 25, .volume = 17};
// A shorter last axis, such as one of colours, would leave most of a tile empty.
constexpr std::int64_t least_tiled_width = 16;

bool is_used(const std::vector<Filter>& filters, int axis) {
  return std::ranges::any_of(filters, [&](const Filter& filter) { return filter[axis] != Taps{1}; });
}

// Each axis in turn is padded with the constant. Only filters that keep a constant give that in any order.
bool is_order_free(const Setting& setting, const std::vector<Filter>& filters) {
  const auto keeps_constants = [](const Taps& taps) {
    return std::abs(std::accumulate(taps.begin(), taps.end(), 0.0) - 1) < 1e-12;
  };
  return setting.border != Border::constant || setting.cval == 0 ||
         std::ranges::all_of(filters,
                             [&](const Filter& each) { return std::ranges::all_of(each, keeps_constants); });
}

/// The image's rank if there is none.
int first_tiled_axis(const Setting& setting, const std::vector<Filter>& filters) {
  const int rank = setting.image.rank();
  const auto most_taps = [&](int axes) {
    std::size_t most = 1;
    for (int axis = std::max(rank - axes, 0); axis < rank; ++axis)
      most = std::max(most, filters[0][axis].size());
    return most;
  };
  const TapLimits limits = setting.real == DType::float64 ? double_limits : float_limits;
  if (setting.image.axes.back().size < least_tiled_width || most_taps(2) > limits.plane ||
      !is_order_free(setting, filters))
    return rank;
  const int first = std::max(rank - (most_taps(3) <= limits.volume ? 3 : 2), 0);
  for (int axis = first; axis < rank; ++axis) {
    if (is_used(filters, axis)) return first;
  }
  return rank;
}

/// Along z, y and x.
std::array<Taps, 3> tiled_taps(const Filter& filter, int first_axis) {
  std::array<Taps, 3> taps = {Taps{1}, Taps{1}, Taps{1}};
  std::copy_backward(filter.begin() + first_axis, filter.end(), taps.end());
  return taps;
}

/// The first or second argument's share of the taps.
template <class Real>
Argument weights_argument(const Taps& taps, std::size_t part) {
  ::image::Weights<Real> weights{};
  const std::size_t first = part * weights.capacity;
  for (std::size_t tap = first; tap < std::min(taps.size(), first + weights.capacity); ++tap)
    weights.of[tap - first] = static_cast<Real>(taps[tap]);
  return weights;
}

::image::Lines lines_along(const std::vector<Window>& windows, int axis) {
  ::image::Lines lines{.count = 1, .stride = 1, .along = windows[axis]};
  for (int other = 0; other < std::ssize(windows); ++other) {
    if (other != axis) lines.count *= windows[other].size;
    if (other > axis) lines.stride *= windows[other].size;
  }
  return lines;
}

}  // namespace

Passes::Passes(Step& step, const Setting& setting, const std::vector<Filter>& filters, DType to) {
  const int rank = setting.image.rank();
  const int first_tiled = first_tiled_axis(setting, filters);
  for (int axis = 0; axis < first_tiled; ++axis) {
    if (is_used(filters, axis)) line_axes.push_back(axis);
  }
  // A filter that changes nothing still copies.
  if (line_axes.empty() && first_tiled == rank) line_axes.push_back(0);

  if (!line_axes.empty()) {
    JobRequest request = setting.request(setting.image.dtype, first_tiled < rank ? setting.real : to);
    request.facts.emplace_back("taps", filters[0][line_axes[0]].size());
    step.use("filter_lines", request);
  }
  if (first_tiled == rank) return;
  const auto [z, y, x] = tiled_taps(filters[0], first_tiled);
  JobRequest request = setting.request(line_axes.empty() ? setting.image.dtype : setting.real, to);
  request.constants.insert(request.constants.end(), {{"TAPS_Z", z.size()},
                                                     {"TAPS_Y", y.size()},
                                                     {"TAPS_X", x.size()},
                                                     {"PADS", setting.border == Border::constant}});
  request.facts.emplace_back("depth", rank >= 3 ? setting.image.axes[rank - 3].size : 1);
  const Value macros = step.use("filter_tiles", request);
  tile = {first_tiled, member(macros, "TILE_Y").as_int(), member(macros, "TILE_X").as_int()};
}

FilterLauncher::FilterLauncher(Context& context, const Setting& setting, const Passes& passes,
                               const Filter& filter)
    : context_(context), setting_(setting), passes_(passes), filter_(filter) {
  const bool is_double = setting.real == DType::float64;
  for (const int axis : passes.line_axes) {
    const Taps& taps = filter[axis];
    line_weights_.push_back(is_double ? context.upload(taps)
                                      : context.upload(std::vector<float>(taps.begin(), taps.end())));
  }
  if (!passes.tile) return;
  const std::array<Taps, 3> taps = tiled_taps(filter, passes.tile->first_axis);
  constexpr std::array names = {"z_head", "z_tail", "y_head", "y_tail", "x_head", "x_tail"};
  const auto argument = is_double ? weights_argument<double> : weights_argument<float>;
  for (std::size_t i = 0; i < names.size(); ++i)
    tile_weights_.push_back({names[i], argument(taps[i / 2], i % 2)});
}

void FilterLauncher::launch(const void* image, std::vector<Window> windows,
                            const std::array<Buffer, 2>& between, void* result) const {
  const void* from = image;
  for (int pass = 0; pass < std::ssize(passes_.line_axes); ++pass) {
    const int axis = passes_.line_axes[pass];
    const bool is_last = pass + 1 == passes_.count();
    void* to = is_last ? result : between[pass % 2].data();
    const ::image::Lines lines = lines_along(windows, axis);
    context_.launch("filter_lines", {{"from", from},
                                     {"reads_samples", pass == 0},
                                     {"to", to},
                                     {"writes_results", is_last},
                                     {"lines", lines},
                                     {"weights", line_weights_[pass]},
                                     {"taps", static_cast<int>(filter_[axis].size())},
                                     {"border", setting_.border},
                                     {"cval", setting_.real_argument(setting_.cval)},
                                     {"line_count", lines.count},
                                     {"length", lines.along.count}});
    windows[axis] = {.size = lines.along.count, .first = 0, .count = lines.along.count};
    from = to;
  }
  if (!passes_.tile) return;
  const Box box = box_of(windows);
  const std::int64_t tiles =
      ceil_div(box.y.count, passes_.tile->rows) * ceil_div(box.x.count, passes_.tile->columns);
  std::vector<NamedArgument> arguments = {{"samples", from},
                                          {"results", result},
                                          {"box", box},
                                          {"border", setting_.border},
                                          {"cval", setting_.real_argument(setting_.cval)},
                                          {"tiles", tiles * volumes_of(windows)},
                                          {"depth", box.z.count}};
  arguments.insert(arguments.end(), tile_weights_.begin(), tile_weights_.end());
  context_.launch("filter_tiles", arguments);
}

}  // namespace kiln::image::smooth
