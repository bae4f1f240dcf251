#include "smooth/passes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace kiln::image::smooth {
namespace {

/// The most taps along an axis that the tiled kernels' registers hold.
struct TapLimits {
  std::size_t plane;   ///< For y and x together, or z alone.
  std::size_t volume;  ///< For all three.
};

TapLimits limits_of(const Setting& setting, const Formula& formula) {
  const bool is_double = setting.real == DType::float64;
  if (formula.derived.empty()) return is_double ? TapLimits{25, 17} : TapLimits{49, 25};
  if (formula.total == Total::sum) return is_double ? TapLimits{15, 15} : TapLimits{31, 25};
  return is_double ? TapLimits{15, 7} : TapLimits{31, 17};
}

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

/// For the axes from some one on.
std::vector<TilePass> tile_passes(const Setting& setting, const std::vector<Filter>& filters,
                                  TapLimits limits) {
  const int x = setting.image.rank() - 1;
  const int y = std::max(x - 1, 0);
  const int z = x - 2;
  const std::size_t plane_taps = std::max(filters[0][y].size(), filters[0][x].size());
  if (setting.image.axes[x].size < least_tiled_width || plane_taps > limits.plane ||
      !is_order_free(setting, filters))
    return {};
  const bool uses_plane = is_used(filters, y) || is_used(filters, x);
  std::vector<TilePass> passes;
  if (z >= 0 && is_used(filters, z)) {
    const std::size_t taps = filters[0][z].size();
    if (taps == 1 || (uses_plane && std::max(taps, plane_taps) <= limits.volume))
      return {{"filter_tiles", z, x}};
    if (taps <= limits.plane && setting.image.axes[y].size * setting.image.axes[x].size <= longest_axis)
      passes.push_back({"filter_depth", z, z});
  }
  if (uses_plane) passes.push_back({"filter_tiles", y, x});
  return passes;
}

/// Along the kernel's z, y and x.
std::array<Taps, 3> tiled_taps(const Filter& filter, const TilePass& pass) {
  std::array<Taps, 3> taps = {Taps{1}, Taps{1}, Taps{1}};
  const bool has_x = pass.last_axis + 1 == std::ssize(filter);
  std::copy_backward(filter.begin() + pass.first_axis, filter.begin() + pass.last_axis + 1,
                     taps.end() - (has_x ? 0 : 1));
  return taps;
}

/// The array as a pass sees it.
std::vector<Window> tiled_windows(const std::vector<Window>& windows, const TilePass& pass) {
  std::vector<Window> seen(windows.begin(), windows.begin() + pass.last_axis + 1);
  if (seen.size() == windows.size()) return seen;
  int width = 1;
  for (std::size_t axis = seen.size(); axis < windows.size(); ++axis) width *= windows[axis].size;
  seen.push_back(whole_window(width));
  return seen;
}

Filter reversed(Filter filter) {
  for (Taps& taps : filter) std::ranges::reverse(taps);
  return filter;
}

/// The kernel's axes along which any of the filters is odd.
int odd_bits(const std::vector<Filter>& filters, const TilePass& pass) {
  int bits = 0;
  for (const Filter& filter : filters) {
    const std::array<Taps, 3> forwards = tiled_taps(filter, pass);
    const std::array<Taps, 3> backwards = tiled_taps(reversed(filter), pass);
    for (int axis = 0; axis < 3; ++axis) bits |= forwards.at(axis) == backwards.at(axis) ? 0 : 1 << axis;
  }
  return bits;
}

JobRequest tile_request(const Setting& setting, const Formula& part, const TilePass& pass, DType from,
                        DType to) {
  const int rank = setting.image.rank();
  int derived_bits = 0;
  for (const int axis : part.derived) derived_bits |= 1 << (axis + 3 - rank);
  const bool is_magnitude = part.total == Total::magnitude;
  const auto [z, y, x] = tiled_taps(part.filter, pass);
  JobRequest request = setting.request(from, to);
  request.constants.insert(request.constants.end(), {{"TAPS_Z", z.size()},
                                                     {"TAPS_Y", y.size()},
                                                     {"TAPS_X", x.size()},
                                                     {"DERIVED", derived_bits},
                                                     {"MAGNITUDE", is_magnitude},
                                                     {"PADS", setting.border == Border::constant}});
  std::vector<Window> windows;
  for (const std::int64_t size : setting.image.shape())
    windows.push_back(whole_window(static_cast<int>(size)));
  const Box box = box_of(tiled_windows(windows, pass));
  request.facts.insert(request.facts.end(), {{"filtered_axes", pass.last_axis + 1 - pass.first_axis},
                                             {"depth", box.z.size},
                                             {"height", box.y.size},
                                             {"width", box.x.size},
                                             {"sums", is_magnitude ? part.derived.size() : 1}});
  return request;
}

template <class Real>
Argument weights_argument(const Taps& taps) {
  ::image::Weights<Real> weights{};
  for (std::size_t tap = 0; 2 * tap < taps.size(); ++tap) weights.of[tap] = static_cast<Real>(taps[tap]);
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

bool Passes::fuse_terms(const Setting& setting, const Formula& formula) {
  const std::vector<TilePass> passes = tile_passes(setting, formula.terms(), limits_of(setting, formula));
  return passes.size() == 1 && passes[0].last_axis + 1 == setting.image.rank() &&
         passes[0].first_axis <= std::ranges::min(formula.derived);
}

Passes::Passes(Step& step, const Setting& setting, const std::vector<Formula>& parts, DType to) {
  std::vector<Filter> filters;
  for (const Formula& part : parts) std::ranges::move(part.terms(), std::back_inserter(filters));
  tiles = tile_passes(setting, filters, limits_of(setting, parts[0]));
  for (int axis = 0; axis < (tiles.empty() ? setting.image.rank() : tiles[0].first_axis); ++axis) {
    if (is_used(filters, axis)) line_axes.push_back(axis);
  }
  if (!is_order_free(setting, filters))
    std::ranges::sort(line_axes, {}, [&](int axis) { return std::ranges::find(setting.axes, axis); });
  // A filter that changes nothing still copies.
  if (count() == 0) line_axes.push_back(0);

  DType from = setting.image.dtype;
  if (!line_axes.empty()) {
    JobRequest request = setting.request(from, tiles.empty() ? to : setting.real);
    request.facts.emplace_back("taps", filters[0][line_axes[0]].size());
    step.use("filter_lines", request);
    from = setting.real;
  }
  for (TilePass& pass : tiles) {
    const DType into = &pass == &tiles.back() ? to : setting.real;
    JobRequest request = tile_request(setting, parts[0], pass, from, into);
    request.constants.emplace_back("ODD", odd_bits(filters, pass));
    const Value macros = step.use(pass.job, request);
    pass.rows = member(macros, "TILE_Y").as_int();
    pass.columns = member(macros, "TILE_X").as_int();
    from = setting.real;
  }
}

FilterLauncher::FilterLauncher(Context& context, const Setting& setting, const Passes& passes,
                               const Formula& part)
    : context_(context), setting_(setting), passes_(passes), filter_(part.filter) {
  const bool is_double = setting.real == DType::float64;
  for (const int axis : passes.line_axes) {
    const Taps& taps = filter_[axis];
    line_weights_.push_back(is_double ? context.upload(taps)
                                      : context.upload(std::vector<float>(taps.begin(), taps.end())));
  }
  const auto argument = is_double ? weights_argument<double> : weights_argument<float>;
  for (const TilePass& pass : passes.tiles) {
    const auto [z, y, x] = tiled_taps(filter_, pass);
    const auto [dz, dy, dx] = tiled_taps(part.derived.empty() ? reversed(filter_) : part.derivative, pass);
    tile_weights_.push_back({{"z_plain", argument(z)},
                             {"y_plain", argument(y)},
                             {"x_plain", argument(x)},
                             {"z_other", argument(dz)},
                             {"y_other", argument(dy)},
                             {"x_other", argument(dx)}});
  }
}

void FilterLauncher::launch(const void* image, std::vector<Window> windows,
                            const std::array<Buffer, 2>& between, void* result) const {
  const int line_passes = static_cast<int>(passes_.line_axes.size());
  const void* from = image;
  for (int pass = 0; pass < passes_.count(); ++pass) {
    void* to = pass + 1 == passes_.count() ? result : between[pass % 2].data();
    if (pass < line_passes) {
      launch_lines(pass, from, to, windows);
    } else {
      launch_tiles(pass - line_passes, from, to, windows);
    }
    from = to;
  }
}

void FilterLauncher::launch_lines(int pass, const void* from, void* to, std::vector<Window>& windows) const {
  const int axis = passes_.line_axes[pass];
  const ::image::Lines lines = lines_along(windows, axis);
  context_.launch("filter_lines", {{"from", from},
                                   {"reads_samples", pass == 0},
                                   {"to", to},
                                   {"writes_results", pass + 1 == passes_.count()},
                                   {"lines", lines},
                                   {"weights", line_weights_[pass]},
                                   {"taps", static_cast<int>(filter_[axis].size())},
                                   {"border", setting_.border},
                                   {"cval", setting_.real_argument(setting_.cval)},
                                   {"line_count", lines.count},
                                   {"length", lines.along.count}});
  windows[axis] = whole_window(lines.along.count);
}

void FilterLauncher::launch_tiles(int tile, const void* from, void* to, std::vector<Window>& windows) const {
  const TilePass& pass = passes_.tiles[tile];
  const std::vector<Window> seen = tiled_windows(windows, pass);
  const Box box = box_of(seen);
  const std::int64_t strips = volumes_of(seen) * ceil_div(box.x.count, pass.columns);
  std::vector<NamedArgument> arguments = {{"samples", from},
                                          {"results", to},
                                          {"box", box},
                                          {"border", setting_.border},
                                          {"cval", setting_.real_argument(setting_.cval)},
                                          {"tiles", strips * ceil_div(box.y.count, pass.rows)},
                                          {"planes", box.z.count},
                                          {"strip_rows", strips * box.z.count * box.y.count}};
  arguments.insert(arguments.end(), tile_weights_[tile].begin(), tile_weights_[tile].end());
  context_.launch(pass.job, arguments);
  windows[pass.first_axis] = whole_window(windows[pass.first_axis].count);
}

}  // namespace kiln::image::smooth
