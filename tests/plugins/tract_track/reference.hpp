// The bootstrap and the tracker in double precision, written from their definitions in docs/tract.md.
#pragma once

#include <functional>
#include <vector>

#include "../tract_tractogram/tractograms.hpp"

namespace kiln::test {

using Numbers = std::vector<double>;
using Line = std::vector<Position>;

double dot(const Position& a, const Position& b);
/// The legacy descoteaux07 basis at a unit vector.
Numbers harmonics(int order, const Position& direction);
/// A Fibonacci spiral over a hemisphere.
std::vector<Position> spiral(int count);

struct Hemisphere {
  std::vector<Position> vertices;
  std::vector<std::vector<int>> neighbours;

  /// Edges join the vertices that are near enough.
  explicit Hemisphere(int count);
  [[nodiscard]] std::string json() const;
};

struct Image {
  Space space;
  std::vector<float> values;  ///< (x, y, z, volume)

  /// At voxel coordinates.
  [[nodiscard]] Numbers at(const Position& position) const;
};

/// The b0 volumes come first.
struct Scan {
  Image image;
  int b0_count;
  std::vector<Position> directions;
};

struct Options {
  bool opdt = false;
  int order = 4;
  double step_mm = 1;
  double max_angle = 60;
  double relative_peak = 0.25;
  double min_separation = 45;
  double pmf_threshold = 0;
  int max_peaks = 16;
  int max_steps = 500;
  int attempts = 5;
  bool retries_turns = false;
  double stop_threshold = 0.5;
  std::uint64_t random_seed = 1;
};

class Bootstrap {
 public:
  Bootstrap(const Scan& scan, const Hemisphere& sphere, const Options& options);
  /// Without `drawn`, of the signal as it is.
  [[nodiscard]] Numbers odf(const Position& position, const std::vector<int>& drawn = {}) const;

 private:
  const Scan& scan_;
  Options options_;
  std::vector<Numbers> hat_, inverse_, sampling_;
};

/// Vertices, the largest first.
std::vector<int> peaks_of(const Numbers& odf, const Hemisphere& sphere, const Options& options);

struct Tracked {
  std::vector<Line> streamlines;  ///< In world coordinates.
  std::map<std::string, int> endings;
};

/// From seed points in voxel coordinates. `stop_map` is on the scan's grid.
Tracked track_by_bootstrap(const Scan& scan, const Hemisphere& sphere, const Image& stop_map,
                           const Line& seeds, const Options& options);
Tracked track_by_maximum(const Image& coefficients, const Hemisphere& sphere, const Image& stop_map,
                         const Line& seeds, const Options& options);

}  // namespace kiln::test
