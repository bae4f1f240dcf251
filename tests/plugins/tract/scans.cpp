#include "scans.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/files/arrays.hpp"

namespace kiln::test::diffusion {

Numbers Scan::signal(std::int64_t voxel) const {
  const auto volumes = std::ssize(protocol.b_values);
  return {samples.begin() + voxel * volumes, samples.begin() + (voxel + 1) * volumes};
}

void Scan::save(const TempFolder& folder, const Placement& affine) const {
  Shape whole = shape;
  whole.push_back(std::ssize(protocol.b_values));
  save_image(folder / "dwi.nii", HostArray::of(DType::float32, whole, samples), affine);
  folder.write("dwi.bval", fmt::format("{}\n", fmt::join(protocol.b_values, " ")));
  std::string rows;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Direction& direction : protocol.directions) rows += fmt::format("{} ", direction[axis]);
    rows += '\n';
  }
  folder.write("dwi.bvec", rows);
}

Scan crossing_scan(const Shape& shape, const Protocol& protocol) {
  const std::int64_t voxels = element_count(shape);
  const auto volumes = std::ssize(protocol.b_values);
  Scan scan{shape, protocol, noise(voxels * volumes, 1)};
  const std::vector<float> axes = noise(6 * voxels, 2);
  for (std::int64_t voxel = 0; voxel < voxels; ++voxel) {
    const float* at = &axes[6 * voxel];
    const Numbers first = bundle_signal(protocol, {at[0], at[1], at[2]});
    const Numbers second = bundle_signal(protocol, {at[3], at[4], at[5]});
    for (std::int64_t i = 0; i < volumes; ++i) {
      float& sample = scan.samples[voxel * volumes + i];
      sample = static_cast<float>(650 * first[i] + 350 * second[i] + 20 * sample);
    }
  }
  return scan;
}

void save_image(const std::filesystem::path& path, const HostArray& array, const Placement& affine) {
  ArraySpec spec = ArraySpec::of(array.dtype, array.shape);
  spec.affine = affine;
  std::filesystem::remove(path);
  write_slabs(formats::plan_array_output(path, spec), path, array, 0, array.shape[0]);
}

Numbers load_values(const std::filesystem::path& path) { return formats::open_array(path)->read_numbers(); }

Numbers row_at(const Numbers& values, std::int64_t voxel, std::size_t length) {
  const double* first = &values.at(voxel * length);
  return {first, first + length};
}

std::string write_steps(const std::string& step, const std::vector<std::string>& ports) {
  std::string steps;
  for (const std::string& port : ports) {
    steps += fmt::format("- {{op: io.write, inputs: {{array: {0}.{1}}}, path: {1}.nii}}\n", step, port);
  }
  return steps;
}

}  // namespace kiln::test::diffusion
