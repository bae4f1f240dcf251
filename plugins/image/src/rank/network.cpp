#include "rank/network.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <span>

namespace kiln::image::ranks {
namespace {

using Points = std::vector<Point>;
using Wires = std::vector<Wire>;  ///< In rising order of their keys.
using Coordinate = int Point::*;

Points moved(Points points, Point by) {
  for (Point& point : points) point = {point.z + by.z, point.y + by.y, point.x + by.x};
  return points;
}

Wires every_other(const Wires& wires, std::size_t first) {
  Wires some;
  for (std::size_t i = first; i < wires.size(); i += 2) some.push_back(wires[i]);
  return some;
}

std::pair<int, int> bounds(const Points& points, Coordinate axis) {
  const auto [first, last] = std::ranges::minmax(points, {}, axis);
  return {first.*axis, last.*axis};
}

class NetworkBuilder {
 public:
  NetworkBuilder(const Points& points, int rank, Point patch)
      : points_(points),
        rank_(rank),
        patch_(patch),
        corner_{bounds(points, &Point::z).second, bounds(points, &Point::y).second,
                bounds(points, &Point::x).second},
        circuit_(corner_.z, patch.z) {}

  std::string build() {
    for (int y = 0; y < patch_.y; ++y) {
      for (int x = 0; x < patch_.x; ++x) {
        if (rank_ > 0) {
          select({0, y, x}, patch_.z, {}, {}, rank_);
          continue;
        }
        for (int z = 0; z < patch_.z; ++z) circuit_.write({z, y, x}, least(moved(points_, {z, y, x})));
      }
    }
    return circuit_.source();
  }

 private:
  /// Batcher's odd-even merge.
  Wires merged(const Wires& a, const Wires& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() + b.size() == 2) return {circuit_.low(a[0], b[0]), circuit_.high(a[0], b[0])};
    const Wires evens = merged(every_other(a, 0), every_other(b, 0));
    const Wires odds = merged(every_other(a, 1), every_other(b, 1));
    Wires all = {evens[0]};
    const std::size_t pairs = std::min(odds.size(), evens.size() - 1);
    for (std::size_t i = 0; i < pairs; ++i) {
      all.push_back(circuit_.low(odds[i], evens[i + 1]));
      all.push_back(circuit_.high(odds[i], evens[i + 1]));
    }
    all.insert(all.end(), odds.begin() + pairs, odds.end());
    all.insert(all.end(), evens.begin() + pairs + 1, evens.end());
    return all;
  }

  /// Where to cut a range. It first peels off what the window next to it lacks, then what the next pair
  /// lacks, and so on, so that the rest is a part that they all have.
  [[nodiscard]] int cut_of(int first, int last, Coordinate axis) const {
    const int length = last - first + 1;
    for (int group = 1; group < patch_.*axis && group < length; group *= 2) {
      if ((first + 1) % (2 * group) != 0) return first + group;
      if ((last - corner_.*axis) % (2 * group) != 0) return last + 1 - group;
    }
    return first + (length > 2 ? (length + 2) / 4 * 2 : 1);
  }

  /// The least keys of the points, as many as can matter.
  Wires sorted(const Points& points) {
    if (points.empty()) return {};
    const bool is_wide = patch_.x >= patch_.y;
    for (const Coordinate axis :
         {&Point::z, is_wide ? &Point::x : &Point::y, is_wide ? &Point::y : &Point::x}) {
      const auto [first, last] = bounds(points, axis);
      if (first == last) continue;
      const int cut = cut_of(first, last, axis);
      std::array<Points, 2> parts;
      for (const Point& point : points) parts[point.*axis < cut ? 0 : 1].push_back(point);
      const Wires head = sorted(parts[0]);
      Wires all = merged(head, sorted(parts[1]));
      all.resize(std::min<std::size_t>(all.size(), rank_ + 1));
      return all;
    }
    return {circuit_.read(points[0])};
  }

  /// The key of one rank in two lists: the least, over all ways to take that many and one from their starts,
  /// of the largest taken. Chains of minima become instructions with three inputs.
  Wire ranked(const Wires& a, const Wires& b, int rank) {
    std::optional<Wire> result;
    for (int i = std::max<int>(rank + 1 - std::ssize(b), 0); i <= std::min<int>(rank + 1, std::ssize(a));
         ++i) {
      const int j = rank + 1 - i;
      const Wire largest = i == 0 ? b[j - 1] : j == 0 ? a[i - 1] : circuit_.high(a[i - 1], b[j - 1]);
      result = result ? circuit_.low(*result, largest) : largest;
    }
    return *result;
  }

  /// Writes `count` outputs along z. Of the points that are `seen`, only the `candidates` may still be a
  /// result, which has `rank` among those and the points not seen. Outputs work together on what all their
  /// windows hold.
  void select(Point first, int count, const Points& seen, Wires candidates, int rank) {
    Points common;
    std::ranges::set_intersection(moved(points_, first),
                                  moved(points_, {first.z + count - 1, first.y, first.x}),
                                  std::back_inserter(common));
    Points fresh;
    std::ranges::set_difference(common, seen, std::back_inserter(fresh));
    Wires others = sorted(fresh);
    if (count == 1) return circuit_.write(first, ranked(candidates, others, rank));

    const auto unseen = std::ssize(points_) - std::ssize(common);
    const auto drop_hopeless = [&](Wires& wires, std::ptrdiff_t rivals) {
      wires.resize(std::min<std::size_t>(wires.size(), rank + 1));
      const auto too_low = std::clamp<std::ptrdiff_t>(rank - unseen - rivals, 0, std::ssize(wires));
      wires.erase(wires.begin(), wires.begin() + too_low);
      rank -= static_cast<int>(too_low);
    };
    drop_hopeless(candidates, std::ssize(others));
    drop_hopeless(others, std::ssize(candidates));
    candidates = merged(candidates, others);
    drop_hopeless(candidates, 0);
    select(first, count / 2, common, candidates, rank);
    select({first.z + count / 2, first.y, first.x}, count / 2, common, candidates, rank);
  }

  /// Folds the least keys of the groups of points that agree along an axis, from the first on.
  template <class Least>
  Wire fold(std::span<const Point> points, Coordinate axis, const Least& least_of_group) {
    std::optional<Wire> result;
    while (!points.empty()) {
      const std::size_t count = std::ranges::upper_bound(points, points[0].*axis, {}, axis) - points.begin();
      const Wire wire = least_of_group(points.first(count));
      result = result ? circuit_.low(*result, wire) : wire;
      points = points.subspan(count);
    }
    return *result;
  }

  /// From the middle outwards, so that a longer run builds on the shorter ones.
  Wire least_of_run(std::span<const Point> run) {
    if (run.size() == 1) return circuit_.read(run[0]);
    const Wire inner = least_of_run(run.subspan(1, run.size() - 2));
    const Wire most = circuit_.low(inner, circuit_.read(run.front()));
    return circuit_.low(most, circuit_.read(run.back()));
  }

  /// Only a running minimum for each plane of the window is carried from step to step.
  Wire least(const Points& points) {
    const bool is_box =
        std::ssize(points) == std::ptrdiff_t{corner_.z + 1} * (corner_.y + 1) * (corner_.x + 1);
    return fold(points, &Point::z, [&](std::span<const Point> plane) {
      if (is_box) return sorted({plane.begin(), plane.end()})[0];
      return fold(plane, &Point::y, [&](std::span<const Point> run) { return least_of_run(run); });
    });
  }

  const Points& points_;
  int rank_;
  Point patch_;
  Point corner_;  ///< The window's last point.
  Circuit circuit_;
};

}  // namespace

std::string network_source(const std::vector<Point>& points, int rank, Point patch) {
  return NetworkBuilder(points, rank, patch).build();
}

}  // namespace kiln::image::ranks
