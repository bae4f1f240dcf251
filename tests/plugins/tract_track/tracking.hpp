// A small scan with bending and crossing fibres, and ways to track in it.
#pragma once

#include "reference.hpp"

namespace kiln::test {

struct Variant {
  std::string macros;
  bool is_exact;
};

class Tracking : public DeviceTest {
 protected:
  /// Writes scan.nii with its gradients, stop.nii and sphere.json.
  Tracking();

  /// The device's own choice first. A GPU gets more of them than the CPU, which compiles slowly.
  [[nodiscard]] std::vector<Variant> variants(bool resamples = true) const;
  void save_seeds(const Line& voxel_coordinates) const;
  /// Runs `op` with these further keys, after steps `scan`, `stop` and `earlier`, and writes out.tck.
  Report track(const std::string& op, const std::string& keys, const std::string& earlier = "",
               RunSettings settings = {}) const;
  /// From the seed points of `save_seeds`.
  Report bootstrap(const std::string& keys, const RunSettings& settings = {}) const;
  [[nodiscard]] Tractogram result() const { return load_tck(folder / "out.tck"); }

  Scan scan;
  Image stop_map;
  Hemisphere sphere{120};
};

/// Seeded, and all over the image, its outer half voxels included.
Line random_points(const Space& space, int count, unsigned seed);
/// The share of the expected streamlines that are there point for point, in any order.
double share_found(const Tractogram& actual, const std::vector<Line>& expected);
std::string keys_of(const Options& options);

}  // namespace kiln::test
