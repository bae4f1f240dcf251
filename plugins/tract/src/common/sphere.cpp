#include "common/sphere.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/json.hpp>
#include <kiln/text.hpp>
#include <numbers>
#include <utility>

#include "common/vector_table.hpp"
#include "formats/text_lines.hpp"

namespace kiln::tract {
namespace sphere {
namespace {

using Edge = std::pair<int, int>;

std::vector<Edge> pairs_within(const std::vector<Vector>& points, double angle) {
  const double least_cosine = std::cos(std::min(angle, std::numbers::pi));
  std::vector<Edge> pairs;
  for (int i = 0; i < std::ssize(points); ++i) {
    for (int j = 0; j < i; ++j) {
      if (std::abs(dot(points[i], points[j])) > least_cosine) pairs.emplace_back(i, j);
    }
  }
  return pairs;
}

/// Moves the points apart by a force that falls with the fifth power of the distance.
void repel(std::vector<Vector>& points, const std::vector<Edge>& pairs, double spacing) {
  constexpr double rate = 0.05;
  constexpr double longest_move = 0.2;
  std::vector<Vector> forces(points.size());
  for (const auto& [i, j] : pairs) {
    const double side = dot(points[i], points[j]) < 0 ? -1 : 1;
    const Vector apart = moved(points[i], -side, points[j]);
    const double closeness = spacing * spacing / dot(apart, apart);
    const double push = rate * closeness * closeness * closeness;
    forces[i] = moved(forces[i], push, apart);
    forces[j] = moved(forces[j], -side * push, apart);
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double share = std::min(1.0, longest_move * spacing / length(forces[i]));
    points[i] = normalized(moved(points[i], share, forces[i]));
  }
}

/// The edges of the convex hull of the vertices and their opposites. Projected stereographically from a
/// vertex, its neighbours are the corners of the hull in the plane, which is found by wrapping.
std::vector<Edge> hull_edges(const std::vector<Vector>& vertices) {
  struct Projected {
    double u;
    double v;
    int vertex;
  };
  std::vector<Edge> edges;
  std::vector<Projected> points;
  for (int pole = 0; pole < std::ssize(vertices); ++pole) {
    const Vector& up = vertices[pole];
    const Vector east = normalized(cross(up, std::abs(up[0]) < 0.5 ? Vector{1, 0, 0} : Vector{0, 1, 0}));
    const Vector north = cross(up, east);
    points.clear();
    for (int i = 0; i < std::ssize(vertices); ++i) {
      if (i == pole) continue;
      for (const double side : {1.0, -1.0}) {
        const double scale = 1 / (side - dot(vertices[i], up));
        points.push_back({scale * dot(vertices[i], east), scale * dot(vertices[i], north), i});
      }
    }
    std::vector<bool> visited(points.size());
    auto corner =
        std::ranges::max_element(points, {}, [](const Projected& p) { return p.u * p.u + p.v * p.v; });
    while (!visited[corner - points.begin()]) {
      visited[corner - points.begin()] = true;
      edges.emplace_back(pole, corner->vertex);
      const Projected from = *corner;
      corner = points.begin() + (corner == points.begin() ? 1 : 0);
      for (auto other = points.begin(); other != points.end(); ++other) {
        const Vector held = {corner->u - from.u, corner->v - from.v, 0};
        const Vector tried = {other->u - from.u, other->v - from.v, 0};
        // Vertices on one circle project onto one line, of which only the ends are corners.
        const double turn = cross(held, tried)[2];
        const bool is_in_line = std::abs(turn) <= 1e-9 * dot(held, tried);
        if (is_in_line ? dot(tried, tried) > dot(held, held) : turn < 0) corner = other;
      }
    }
  }
  return edges;
}

Sphere connect(std::vector<Vector> vertices, const std::vector<Edge>& edges) {
  std::vector<std::vector<int>> neighbours(vertices.size());
  for (const auto& [a, b] : edges) {
    if (a == b) continue;
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  for (std::vector<int>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return {std::move(vertices), std::move(neighbours)};
}

struct Listing {
  std::vector<Vector> vertices;
  std::vector<Edge> edges;
};

Listing parse_json(const std::string& text) {
  const Value json = from_json(text);
  const Value* vertices = find(json.as_map(), "vertices");
  if (vertices == nullptr) fail("it lacks 'vertices'");
  Listing listing;
  for (const Value& vertex : vertices->as_list()) {
    const Value::List& parts = vertex.as_list();
    if (parts.size() != 3) fail("the vertex {} is not three numbers", vertex.to_string());
    listing.vertices.push_back({parts[0].as_number(), parts[1].as_number(), parts[2].as_number()});
  }
  const Value* edges = find(json.as_map(), "edges");
  if (edges == nullptr) return listing;
  const auto is_vertex = [&](const Value& end) {
    return end.is_int() && end.as_int() >= 0 && end.as_int() < std::ssize(listing.vertices);
  };
  for (const Value& edge : edges->as_list()) {
    const Value::List& ends = edge.as_list();
    if (ends.size() != 2 || !std::ranges::all_of(ends, is_vertex) || ends[0] == ends[1]) {
      fail("the edge {} does not join two of the vertices, which count from 0", edge.to_string());
    }
    listing.edges.emplace_back(ends[0].as_int(), ends[1].as_int());
  }
  return listing;
}

bool holds_json(const std::filesystem::path& path) {
  formats::TextLines lines(path);
  std::string line;
  while (lines.next(line) && trim(line).empty()) {
  }
  return trim(line).starts_with('{');
}

Listing read_listing(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 16 << 20;
  if (formats::check_text_size(path) > most_bytes)
    refuse("{} is too large for a sphere: it has over {}", path.string(), format_bytes(most_bytes));
  if (!holds_json(path))
    return {VectorTable(path, {"x", "y", "z"}, VectorTable::Layout::rows_or_columns).vectors(), {}};
  const std::string text = formats::read_text(path);
  try {
    return parse_json(text);
  } catch (const Error& error) {
    refuse("{} is not a sphere: {:.200}", path.string(), error.what());
  }
}

/// Keeps one of the vertices along each line through the centre.
Listing fold(const Listing& listing, const std::string& name) {
  constexpr double same_line = 1 - 1e-6;
  Listing folded;
  std::vector<int> places;
  for (const Vector& listed : listing.vertices) {
    if (!(std::abs(length(listed) - 1) <= 0.01)) {
      refuse("{}: vertex {} has length {:.4g}, not 1", name, places.size(), length(listed));
    }
    const Vector vertex = normalized(listed);
    const auto twin = std::ranges::find_if(
        folded.vertices, [&](const Vector& kept) { return std::abs(dot(kept, vertex)) > same_line; });
    places.push_back(static_cast<int>(twin - folded.vertices.begin()));
    if (twin == folded.vertices.end()) folded.vertices.push_back(vertex);
    if (folded.vertices.size() > Sphere::most_vertices) {
      refuse("{} has more than {} distinct directions", name, Sphere::most_vertices);
    }
  }
  if (folded.vertices.size() < Sphere::fewest_vertices) {
    refuse("{} has fewer than {} distinct directions", name, Sphere::fewest_vertices);
  }
  for (const auto& [a, b] : listing.edges) folded.edges.emplace_back(places[a], places[b]);
  return folded;
}

void require_connected(const Sphere& sphere, const std::string& name) {
  std::vector<bool> is_reached(sphere.vertices.size());
  is_reached[0] = true;
  for (std::vector<int> waiting = {0}; !waiting.empty();) {
    const int vertex = waiting.back();
    waiting.pop_back();
    for (const int neighbour : sphere.neighbours[vertex]) {
      if (!is_reached[neighbour]) waiting.push_back(neighbour);
      is_reached[neighbour] = true;
    }
  }
  const auto apart = std::find(is_reached.begin(), is_reached.end(), false);
  if (apart != is_reached.end())
    refuse("{}: no path along the edges leads from vertex 0 to vertex {}", name, apart - is_reached.begin());
}

}  // namespace
}  // namespace sphere

std::vector<Vector> spiral_directions(int count) {
  const double golden_angle = std::numbers::pi * (3 - std::sqrt(5.0));
  std::vector<Vector> points(count);
  for (int i = 0; i < count; ++i) {
    const double z = 1 - (i + 0.5) / count;
    const double radius = std::sqrt(1 - z * z);
    points[i] = {radius * std::cos(i * golden_angle), radius * std::sin(i * golden_angle), z};
  }
  return points;
}

std::vector<Vector> even_directions(int count) {
  constexpr int rounds = 4;
  constexpr int moves = 50;
  std::vector<Vector> points = spiral_directions(count);
  const double spacing = std::sqrt(2 * std::numbers::pi / count);
  for (int round = 0; round < rounds; ++round) {
    const std::vector<sphere::Edge> pairs = sphere::pairs_within(points, 2.6 * spacing);
    for (int move = 0; move < moves; ++move) sphere::repel(points, pairs, spacing);
  }
  for (Vector& point : points) point = scaled(point, point[2] < 0 ? -1 : 1);
  return points;
}

Sphere make_sphere(int vertices) {
  if (vertices < Sphere::fewest_vertices || vertices > Sphere::most_vertices) {
    refuse("a sphere has {} to {} vertices, not {}", Sphere::fewest_vertices, Sphere::most_vertices,
           vertices);
  }
  const std::vector<Vector> points = even_directions(vertices);
  return sphere::connect(points, sphere::hull_edges(points));
}

Sphere read_sphere(const std::filesystem::path& path) {
  const auto [vertices, edges] = sphere::fold(sphere::read_listing(path), path.string());
  Sphere result = sphere::connect(vertices, edges.empty() ? sphere::hull_edges(vertices) : edges);
  sphere::require_connected(result, path.string());
  return result;
}

}  // namespace kiln::tract
