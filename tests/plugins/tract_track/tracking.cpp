#include "tracking.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kiln::test {
namespace {

constexpr double shell_b_value = 2000;

double fibre_signal(const Position& fibre, const Position& gradient) {
  const double cosine_squared = std::pow(dot(fibre, gradient), 2) / dot(fibre, fibre);
  return 900 * std::exp(-shell_b_value * (0.3e-3 + 1.4e-3 * cosine_squared));
}

// The last three planes along y hold no signal at all.
Scan crossing_scan() {
  Scan scan{{scan_space(), {}}, 3, spiral(37)};
  const Shape& shape = scan.image.space.shape;
  std::mt19937 random(5);
  std::normal_distribution<double> normal(0, 35);
  for (std::int64_t voxel = 0; voxel < scan.image.space.voxels(); ++voxel) {
    const std::div_t column = std::div(static_cast<int>(voxel / shape[2]), static_cast<int>(shape[1]));
    const double x = column.quot - 9;
    const double y = column.rem - 11;
    const double crossing = voxel % shape[2] > 4 ? 0.45 : 0;
    const auto add = [&](double signal) {
      const double real = signal + normal(random);
      scan.image.values.push_back(y > 8 ? 0 : static_cast<float>(std::hypot(real, normal(random))));
    };
    for (int i = 0; i < scan.b0_count; ++i) add(900);
    for (const Position& gradient : scan.directions)
      add((1 - crossing) * fibre_signal({-y, x, 3}, gradient) +
          crossing * fibre_signal({1, 0.1, -0.2}, gradient));
  }
  return scan;
}

}  // namespace

Tracking::Tracking() : scan(crossing_scan()), stop_map{scan.image.space, {}} {
  const Space& space = scan.image.space;
  for (int x = 0; x < space.shape[0]; ++x)
    stop_map.values.resize((x + 1) * space.shape[1] * space.shape[2], 0.13F * static_cast<float>(x) + 0.2F);
  save_image(folder / "scan.nii", space, scan.image.values);
  save_image(folder / "stop.nii", space, stop_map.values);
  std::string b_values = "0 0 0";
  std::string vectors = "0 0 0\n0 0 0\n0 0 0\n";
  for (const Position& direction : scan.directions) {
    b_values += fmt::format(" {}", shell_b_value);
    vectors += fmt::format("{} {} {}\n", direction[0], direction[1], direction[2]);
  }
  folder.write("scan.bval", b_values);
  folder.write("scan.bvec", vectors);
  folder.write("sphere.json", sphere.json());
}

std::vector<Variant> Tracking::variants(bool resamples) const {
  if (GetParam() == "cpu") {
    std::vector<Variant> few = {{"{}", true}};
    if (has_barriers("cpu")) few.push_back({"{track.KERNEL: tensor, WARPS: 2}", false});
    return few;
  }
  std::vector<Variant> all = {
      {"{}", false},
      {"{track.KERNEL: lanes}", true},
      {"{track.KERNEL: lanes, LANES: 8, track.BLOCK: 128}", true},
      {"{track.KERNEL: lanes, track.LANES: 4, STORAGE: float16}", false},
      {"{track.KERNEL: tensor, TILE: 16, WARPS: 2, GATHER_LANES: 4, PREFETCH: true}", false},
      {"{track.KERNEL: tensor, TILE: 8, WARPS: 4, GATHER_DEPTH: 1}", false}};
  if (resamples) all.push_back({"{track.KERNEL: tensor, PEAK_LANES: 8, UNROLL: 2}", false});
  if (resamples) all.push_back({"{track.KERNEL: tensor, PEAK_LANES: 32}", false});
  return all;
}

void Tracking::save_seeds(const Line& voxel_coordinates) const {
  std::string text;
  for (const Position& voxel : voxel_coordinates) {
    const Position point = scan.image.space.to_world(voxel);
    text += fmt::format("{} {} {}\n", point[0], point[1], point[2]);
  }
  folder.write("seeds.txt", text);
}

Report Tracking::track(const std::string& op, const std::string& keys, const std::string& earlier,
                       RunSettings settings) const {
  settings.device = GetParam();
  return run_steps(folder,
                   fmt::format("- {{id: scan, op: tract.read, path: scan.nii}}\n"
                               "- {{id: stop, op: io.read, path: stop.nii}}\n{}"
                               "- {{id: track, op: {}, sphere: sphere.json, {}}}\n"
                               "- {{op: tract.write_tractogram, path: out.tck}}\n",
                               earlier, op, keys),
                   settings);
}

Report Tracking::bootstrap(const std::string& keys, const RunSettings& settings) const {
  return track("tract.bootstrap", "inputs: {dwi: scan, stop_map: stop}, seed_table: seeds.txt, " + keys, "",
               settings);
}

Line random_points(const Space& space, int count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> share(0.001, 0.999);
  Line points(count);
  for (Position& point : points) {
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = share(random) * static_cast<double>(space.shape[axis]) - 0.5;
  }
  return points;
}

double share_found(const Tractogram& actual, const std::vector<Line>& expected) {
  const auto is_near = [](const std::array<float, 3>& a, const Position& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 1e-3;
  };
  const auto found = std::ranges::count_if(expected, [&](const Line& line) {
    return std::ranges::any_of(
        actual, [&](const Streamline& other) { return std::ranges::equal(other, line, is_near); });
  });
  return static_cast<double>(found) / static_cast<double>(expected.size());
}

std::string keys_of(const Options& options) {
  return fmt::format(
      "step_mm: {}, max_angle: {}, relative_peak_threshold: {}, min_separation_angle: {}, pmf_threshold: {}, "
      "max_peaks: {}, "
      "max_steps: {}, stop_threshold: {}, random_seed: {}",
      options.step_mm, options.max_angle, options.relative_peak, options.min_separation,
      options.pmf_threshold, options.max_peaks, options.max_steps, options.stop_threshold,
      options.random_seed);
}

}  // namespace kiln::test
