#include "measure/binning.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>
#include <limits>

#include "measure/masked.hpp"

namespace kiln::image::measure {
namespace {

template <class Real>
std::vector<double> even_edges(Real low, Real high, int bins) {
  if (low == high) {
    low -= Real{0.5};
    high += Real{0.5};
  }
  const Real step = (high - low) / static_cast<Real>(bins);
  std::vector<double> edges(bins + 1, high);
  for (int i = 0; i < bins; ++i) {
    // NumPy rounds the product, so it must not fuse with the sum.
    const volatile Real offset = static_cast<Real>(i) * step;
    edges[i] = std::min<Real>(offset + low, high);
  }
  return edges;
}

}  // namespace

std::vector<double> edges_over(double low, double high, int bins, DType image) {
  // Halves keep a range as wide as the type's from overflowing.
  const double share = std::isfinite(high - low) ? 1 : 0.5;
  std::vector<double> edges = even_edges(low * share, high * share, bins);
  for (double& edge : edges) edge = has_narrow_bins(image) ? static_cast<float>(edge / share) : edge / share;
  return edges;
}

std::vector<double> edges_between_extremes(double least, double greatest, int bins, DType image) {
  if (!(least <= greatest)) return edges_over(0, 1, bins, image);
  if (has_narrow_bins(image) && greatest - least < std::numeric_limits<float>::max())
    return even_edges(static_cast<float>(least), static_cast<float>(greatest), bins);
  return edges_over(least, greatest, bins, image);
}

std::size_t counting_bytes(std::int64_t bins) {
  return buffer_bytes<std::int64_t>(bins) + buffer_bytes<double>(bins + 1);
}

Bins CountingTask::bins_with(std::vector<double> edges, DType image) {
  const int count = static_cast<int>(edges.size()) - 1;
  Bins bins{nullptr, edges.front(), count / (edges.back() - edges.front()), 0, count};
  for (int i = 0; i <= count; ++i)
    bins.margin = std::max(bins.margin, std::abs((edges[i] - bins.low) * bins.scale - i));
  // Integers would lie right on whole edges, always in doubt. Half a unit lower, these divide them alike.
  if (!is_floating(image) && std::ranges::all_of(edges, [](double edge) { return edge == std::floor(edge); }))
    bins.low -= 0.5;
  // The kernel rounds too. Beyond the range in which it does no worse than that, it asks the edges alone.
  const double reach = std::max(std::abs(bins.low), std::abs(edges.back()));
  bins.margin += (is_held_as_float(image) ? 0x1p-21 : 0x1p-50) * (count + reach * bins.scale);
  if (!(bins.scale < 1e30 && reach < 1e30)) bins.scale = bins.margin = NAN;

  edges.front() = std::max(edges.front(), std::numeric_limits<double>::lowest());
  edges.back() = std::nextafter(edges.back(), INFINITY);
  edges_ = context_.upload(edges);
  bins.edges = edges_.as<double>();
  return bins;
}

void CountingTask::run(const Slab& slab) {
  if (!bins_) bins_ = make_bins(slab);
  const std::int64_t count = slab.input("image").elements();
  if (count == 0) return;
  // Bytes are counted by value.
  const int counted_bins = size_of(slab.input("image").dtype) == 1 ? 256 : bins_->count;
  context_.launch("count_bins", {{"image", element_of(slab, "image")},
                                 {"mask", element_of(slab, "mask")},
                                 {"count", count},
                                 {"bins", *bins_},
                                 {"bin_count", counted_bins},
                                 {"totals", totals_.on_device(bins_->count)}});
}

}  // namespace kiln::image::measure
