#include "track/slots.hpp"

#include <algorithm>
#include <kiln/array.hpp>
#include <kiln/error.hpp>

#include "kernels/track/records.cuh"

namespace kiln::tract::track {
namespace {

// The shortest way on from `from` that ends at a vertex not yet visited.
std::vector<int> way_to_new_vertex(const Sphere& sphere, const std::vector<bool>& is_visited, int from) {
  std::vector<int> previous(is_visited.size(), -1);
  std::vector<int> reached = {previous[from] = from};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (!is_visited[reached[i]]) {
      std::vector<int> way;
      for (int vertex = reached[i]; vertex != from; vertex = previous[vertex])
        way.insert(way.begin(), vertex);
      return way;
    }
    for (const int neighbour : sphere.neighbours[reached[i]]) {
      if (previous[neighbour] >= 0) continue;
      previous[neighbour] = reached[i];
      reached.push_back(neighbour);
    }
  }
  fail("the sphere's edges do not connect all its vertices");
}

// Warnsdorff's rule: going first where fewest ways are left strands few vertices.
std::vector<int> walk_over(const Sphere& sphere) {
  std::vector<bool> is_visited(sphere.vertices.size());
  const auto ways_on = [&](int vertex) {
    if (is_visited[vertex]) return std::ssize(is_visited);
    return std::ranges::count_if(sphere.neighbours[vertex], [&](int next) { return !is_visited[next]; });
  };
  std::vector<int> walk = {0};
  is_visited[0] = true;
  for (std::size_t visited = 1; visited < is_visited.size(); ++visited) {
    const int next = std::ranges::min(sphere.neighbours[walk.back()], {}, ways_on);
    const auto way =
        is_visited[next] ? way_to_new_vertex(sphere, is_visited, walk.back()) : std::vector{next};
    walk.insert(walk.end(), way.begin(), way.end());
    is_visited[walk.back()] = true;
  }
  return walk;
}

}  // namespace

Slots::Slots(Sphere sphere)
    : sphere_(std::move(sphere)), walk_(walk_over(sphere_)), first_slots_(sphere_.vertices.size()) {
  // Going on in new directions keeps any one peak from filling the padding.
  for (int turn = 0; walk_.size() % ::tract::track::slot_multiple != 0; ++turn) {
    const std::vector<int>& next = sphere_.neighbours[walk_.back()];
    walk_.push_back(next[turn % next.size()]);
  }
  for (int slot = count() - 1; slot >= 0; --slot) first_slots_[walk_[slot]] = slot;
}

int Slots::degree() const {
  return static_cast<int>(std::ranges::max(sphere_.neighbours, {}, &std::vector<int>::size).size());
}

std::vector<Vector> Slots::vectors() const {
  std::vector<Vector> result;
  result.reserve(walk_.size());
  for (const int vertex : walk_) result.push_back(sphere_.vertices[vertex]);
  return result;
}

std::vector<std::uint16_t> Slots::neighbours() const {
  const auto width = static_cast<std::size_t>(round_up(degree(), 8));
  std::vector<std::uint16_t> table;
  for (int slot = 0; slot < count(); ++slot) {
    // A second visit has only itself around it, and so is never a peak.
    if (slot_of(walk_[slot]) == slot) {
      for (const int neighbour : sphere_.neighbours[walk_[slot]]) table.push_back(slot_of(neighbour));
    }
    table.resize((slot + 1) * width, slot);
  }
  return table;
}

std::vector<std::uint32_t> Slots::cones(double turn_cosine) const {
  const std::size_t words = walk_.size() / 32;
  std::vector<std::uint32_t> table(walk_.size() * words);
  for (int slot = 0; slot < count(); ++slot) {
    for (const int other : first_slots_) {
      const double cosine = dot(sphere_.vertices[walk_[slot]], sphere_.vertices[walk_[other]]);
      if (std::abs(cosine) >= turn_cosine) table[slot * words + other / 32] |= 1U << TRACT_CONE_BIT(other);
    }
  }
  return table;
}

}  // namespace kiln::tract::track
