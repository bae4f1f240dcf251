// The directions at which an ODF is sampled.
#pragma once

#include <filesystem>
#include <vector>

#include "common/vector.hpp"

namespace kiln::tract {

/// One of each pair of opposite directions. Edges wrap across the equator, and connect all vertices.
struct Sphere {
  static constexpr int fewest_vertices = 6;
  static constexpr int most_vertices = 4096;

  std::vector<Vector> vertices;              ///< Of unit length.
  std::vector<std::vector<int>> neighbours;  ///< For each vertex, in rising order; never empty.
};

/// A Fibonacci spiral over the half with z > 0. It is uneven where it meets its mirror image.
std::vector<Vector> spiral_directions(int count);
/// The spiral, evened out by repulsion.
std::vector<Vector> even_directions(int count);

Sphere make_sphere(int vertices);

/// JSON with `vertices` and perhaps `edges`, or a text table of vectors. Of vertices that are equal or
/// opposite, the first is kept. Without edges, those of the convex hull are taken.
Sphere read_sphere(const std::filesystem::path& path);

}  // namespace kiln::tract
