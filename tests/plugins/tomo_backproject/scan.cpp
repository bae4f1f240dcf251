#include "plugins/tomo_backproject/scan.hpp"

#include <cmath>
#include <numbers>

#include "plugins/tomo/reference.hpp"

namespace kiln::test {
namespace {

std::string flow_list(const std::vector<double>& values) {
  return Value(Value::List(values.begin(), values.end())).to_string();
}

}  // namespace

Scan noisy_scan(int angles, int rows, int columns, unsigned seed) {
  Scan scan{even_angles(angles, 0, 180.0 / angles),
            rows,
            columns,
            {0.47 * (columns - 1)},
            noise(std::int64_t{angles} * rows * columns, seed)};
  for (float& sample : scan.sinogram) sample += 0.2f;
  return scan;
}

std::string read_step(const TempFolder& folder, const Scan& scan) {
  const Shape shape = {std::ssize(scan.degrees), scan.rows, scan.columns};
  save_npy(folder / "in.npy", HostArray::of(DType::float32, shape, scan.sinogram));
  return fmt::format("  - {{id: read, op: tomo.read_sinogram, path: in.npy, angles: {}}}",
                     flow_list(scan.degrees));
}

double distance_from_axis(int voxel, int side) {
  const int row = voxel / side % side;
  return std::hypot(voxel % side - (side - 1) / 2.0, row - (side - 1) / 2.0);
}

const KernelReport& Reconstruction::kernel() const {
  for (const StepReport& step : report.steps) {
    for (const KernelReport& entry : step.kernels) {
      if (entry.name == "backproject") return entry;
    }
  }
  fail("no back projector ran");
}

Reconstruction reconstruct(const Scan& scan, const std::string& keys, const RunSettings& settings) {
  const TempFolder folder;
  const std::string center =
      scan.centers.size() == 1 ? fmt::format("{}", scan.centers[0]) : flow_list(scan.centers);
  Report report = run_steps(
      folder,
      read_step(folder, scan) + fmt::format(R"(
  - {{id: center, op: tomo.center, center: {}}}
  - {{id: sum, inputs: {{sinogram: read, center: center}}, size: {}, {}}}
  - {{op: io.write, path: out.npy}}
)",
                                            center, scan.size > 0 ? std::to_string(scan.size) : "null", keys),
      settings);
  const HostArray volume = load_npy(folder / "out.npy");
  EXPECT_EQ(volume.shape, (Shape{scan.rows, scan.side(), scan.side()}));
  return {volume.values(), std::move(report)};
}

std::vector<double> reference_backprojection(const Scan& scan, const std::vector<double>& rows,
                                             const std::vector<double>& weights) {
  const std::int64_t side = scan.side();
  const double middle = (side - 1) / 2.0;
  std::vector<double> volume(scan.rows * side * side);
  for (std::size_t a = 0; a < scan.degrees.size(); ++a) {
    const double cosine = std::cos(scan.degrees[a] * std::numbers::pi / 180);
    const double sine = std::sin(scan.degrees[a] * std::numbers::pi / 180);
    const double weight = weights.empty() ? std::numbers::pi / scan.degrees.size() : weights[a];
    for (int row = 0; row < scan.rows; ++row) {
      const double* line = &rows[(a * scan.rows + row) * scan.columns];
      const auto at = [&](int bin) { return bin >= 0 && bin < scan.columns ? line[bin] : 0.0; };
      const double center = scan.centers[scan.centers.size() == 1 ? 0 : row];
      for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
          const double s = center + (x - middle) * cosine - (y - middle) * sine;
          const int bin = static_cast<int>(std::floor(s));
          volume[(row * side + y) * side + x] += weight * (at(bin) * (bin + 1 - s) + at(bin + 1) * (s - bin));
        }
      }
    }
  }
  return volume;
}

std::vector<double> reference_backprojection(const Scan& scan) {
  return reference_backprojection(scan, {scan.sinogram.begin(), scan.sinogram.end()});
}

double worst_slice_error(const std::vector<double>& actual, const std::vector<double>& expected, int rows) {
  const std::size_t pixels = expected.size() / rows;
  double worst = 0;
  for (std::size_t first = 0; first < expected.size(); first += pixels) {
    const double error =
        relative_l2(std::span(actual).subspan(first, pixels), std::span(expected).subspan(first, pixels));
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

}  // namespace kiln::test
