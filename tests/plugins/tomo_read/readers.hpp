#pragma once

#include <map>
#include <numbers>
#include <string>
#include <vector>

#include "formats/files/arrays.hpp"
#include "formats/files/hdf5_builder.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {

struct Port {
  ArraySpec spec;
  HostArray array;
};

/// Runs a reader in small slabs, and gets its outputs back through HDF5, which keeps their axes.
class ReaderTest : public testing::Test {
 protected:
  void run_reader(const std::string& op, const std::string& params, const std::vector<std::string>& names) {
    const TempFolder outputs;
    std::string steps = fmt::format("- {{id: read, op: {}, {}}}\n", op, params);
    for (const std::string& name : names) {
      steps += fmt::format("- {{id: {0}, op: io.write, inputs: {{array: read.{0}}}, path: '{1}.h5'}}\n", name,
                           (outputs / name).string());
    }
    report = run_steps(folder, steps, {.slab_items = slab_items});
    for (const std::string& name : names) {
      const auto file = outputs / (name + ".h5");
      ports[name] = {formats::open_array(file)->spec(), read_all(file)};
    }
  }

  void expect_degrees(const std::string& port, const std::vector<double>& expected) {
    const Axis& axis = ports.at(port).spec.axes[0];
    EXPECT_EQ(axis.unit, "rad");
    std::vector<double> degrees = axis.coordinates;
    for (double& angle : degrees) angle *= 180 / std::numbers::pi;
    EXPECT_THAT(degrees, testing::Pointwise(testing::DoubleNear(1e-10), expected));
  }

  TempFolder folder;
  std::int64_t slab_items = 2;
  Report report;
  std::map<std::string, Port> ports;
};

}  // namespace kiln::test
