#include "tractograms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "formats/files/arrays.hpp"

namespace kiln::test {
namespace {

Space turned(Space space, double about_z, double about_x) {
  const auto turn = [](double& a, double& b, double angle) {
    std::tie(a, b) =
        std::pair(std::cos(angle) * a - std::sin(angle) * b, std::sin(angle) * a + std::cos(angle) * b);
  };
  for (auto& [x, y, z] : space.axes) {
    turn(x, y, about_z);
    turn(y, z, about_x);
  }
  return space;
}

bool is_near_a_face(const Space& space, const std::array<float, 3>& point) {
  return std::ranges::any_of(space.to_voxel(point),
                             [](double x) { return std::abs(x - std::round(x)) > 0.499; });
}

}  // namespace

Position Space::to_world(const Position& voxel) const {
  Position point{};
  for (int axis = 0; axis < 3; ++axis) {
    const double from_middle = voxel[axis] - static_cast<double>(shape[axis] - 1) / 2;
    for (int i = 0; i < 3; ++i) point[i] += from_middle * axes[axis][i];
  }
  return point;
}

Position Space::to_voxel(const std::array<float, 3>& point) const {
  Position voxel{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [x, y, z] = axes[axis];
    voxel[axis] = (x * point[0] + y * point[1] + z * point[2]) / (x * x + y * y + z * z) +
                  static_cast<double>(shape[axis] - 1) / 2;
  }
  return voxel;
}

Position Space::center_of(std::int64_t voxel) const {
  const std::array index = {voxel / shape[2] / shape[1], voxel / shape[2] % shape[1], voxel % shape[2]};
  return to_world(
      {static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])});
}

std::int64_t Space::voxel_of(const std::array<float, 3>& point) const {
  const Position voxel = to_voxel(point);
  std::int64_t index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t nearest = std::llround(voxel[axis]);
    if (nearest < 0 || nearest >= shape[axis]) return -1;
    index = index * shape[axis] + nearest;
  }
  return index;
}

std::array<double, 16> Space::affine() const {
  std::array<double, 16> rows{};
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis) rows[4 * row + axis] = axes[axis][row];
    rows[4 * row + 3] = to_world({})[row];
  }
  rows[15] = 1;
  return rows;
}

Space scan_space() { return turned({{19, 23, 11}, {{{-2, 0, 0}, {0, 1.5, 0}, {0, 0, 3}}}}, 0.3, -0.2); }
Space other_space() { return turned({{21, 25, 17}, {{{0, -1.25, 0}, {-1, 0, 0}, {0, 0, 1.75}}}}, -0.4, 0.5); }

Tractogram random_tractogram(int count, int longest, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> signed_unit(-1, 1);
  const std::array spaces = {scan_space(), other_space()};
  Tractogram tractogram(count);
  for (Streamline& streamline : tractogram) {
    const std::size_t size = random() % 8 == 0 ? 1 : 1 + random() % longest;
    std::array<float, 3> point{};
    std::array<float, 3> step{};
    for (float& x : point) x = 14 * signed_unit(random);
    while (streamline.size() < size) {
      for (int i = 0; i < 3; ++i)
        point[i] += step[i] = 0.85F * step[i] + 0.6F * signed_unit(random) - point[i] / 200;
      if (!is_near_a_face(spaces[0], point) && !is_near_a_face(spaces[1], point)) streamline.push_back(point);
    }
  }
  return tractogram;
}

double length_in_mm(const Streamline& streamline) {
  double length = 0;
  for (std::size_t i = 1; i < streamline.size(); ++i) {
    const auto along = [&](int axis) { return double{streamline[i][axis]} - streamline[i - 1][axis]; };
    length += std::hypot(along(0), along(1), along(2));
  }
  return length;
}

double largest_difference(const Tractogram& a, const Tractogram& b) {
  if (!std::ranges::equal(a, b, {}, &Streamline::size, &Streamline::size)) return INFINITY;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < 3 * a[i].size(); ++k) {
      largest = std::max<double>(largest, std::abs(a[i][k / 3][k % 3] - b[i][k / 3][k % 3]));
    }
  }
  return largest;
}

std::string bytes_of(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string tck_bytes(const Tractogram& tractogram) {
  std::string bytes =
      fmt::format("mrtrix tracks\ndatatype: Float32LE\ncount: {}\nfile: . 80\nEND\n", tractogram.size());
  bytes.resize(80);
  for (const Streamline& streamline : tractogram)
    bytes += bytes_of(streamline) + bytes_of(std::vector(3, NAN));
  return bytes + bytes_of(std::vector(3, INFINITY));
}

Tractogram load_tck(const std::filesystem::path& path) {
  const std::string bytes = bytes_of(path);
  Tractogram tractogram(1);
  for (std::size_t at = std::stoul(bytes.substr(bytes.find("file: . ") + 8, 10));; at += 12) {
    std::array<float, 3> point{};
    std::memcpy(point.data(), &bytes.at(at + 11) - 11, sizeof(point));
    if (std::isinf(point[0])) break;
    if (std::isnan(point[0])) {
      tractogram.emplace_back();
    } else {
      tractogram.back().push_back(point);
    }
  }
  tractogram.pop_back();
  EXPECT_EQ(std::stoul(bytes.substr(bytes.find("count: ") + 7, 20)), tractogram.size());
  return tractogram;
}

void save_image(const std::filesystem::path& path, const Space& space, const std::vector<float>& values) {
  Shape shape = space.shape;
  if (std::ssize(values) > space.voxels()) shape.push_back(std::ssize(values) / space.voxels());
  ArraySpec spec = ArraySpec::of(DType::float32, shape);
  spec.affine = space.affine();
  std::filesystem::remove(path);
  const auto writer = formats::plan_array_output(path, spec).create(path);
  std::vector<float> copy = values;
  writer->write({copy.data(), spec.dtype, shape, Shape(shape.size())});
  writer->close();
}

Report run_on(const TempFolder& folder, const Tractogram& tractogram, const std::string& steps,
              const RunSettings& settings, const std::vector<std::string>& images, const Space& space) {
  folder.write("in.tck", tck_bytes(tractogram));
  save_image(folder / "scan.nii", space, std::vector<float>(space.voxels()));
  std::string reads;
  for (const std::string& image : images)
    reads += fmt::format("- {{id: {0}, op: io.read, path: {0}.nii}}\n", image);
  return run_steps(folder,
                   reads +
                       "- {id: scan, op: io.read, path: scan.nii}\n"
                       "- {id: load, op: tract.read_tractogram, inputs: {reference: scan}, path: in.tck}\n" +
                       steps,
                   settings);
}

std::vector<std::string> lane_variants(const std::string& device) {
  if (device != "cpu") return {"{}", "{LANES: 8, BLOCK: 64}", "{LANES: 16, BLOCK: 256}", "{LANES: 32}"};
  if (has_barriers(device)) return {"{}", "{LANES: 16, BLOCK: 64}"};
  return {"{}"};
}

}  // namespace kiln::test
