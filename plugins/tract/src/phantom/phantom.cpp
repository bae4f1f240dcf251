#include "phantom/phantom.hpp"

#include <algorithm>
#include <array>
#include <kiln/sizes.hpp>

#include "common/gradients.hpp"
#include "common/grid.hpp"
#include "common/sphere.hpp"
#include "kernels/phantom/phantom.cuh"

namespace kiln::tract {
namespace phantom {
namespace {

using ::tract::Phantom;

class PhantomTask : public Task {
 public:
  PhantomTask(Context& context, const Phantom& phantom, const std::vector<float>& gradients)
      : context_(context), phantom_(phantom), gradients_(context.upload(gradients)) {}

  void run(const Slab& slab) override {
    const ArrayView& mask = slab.output("mask");
    context_.launch("phantom", {{"phantom", phantom_},
                                {"gradients", gradients_},
                                NamedArgument::of("dwi", slab.output("dwi")),
                                NamedArgument::of("mask", mask),
                                {"first_voxel", mask.offset[0] * mask.shape[1] * mask.shape[2]},
                                {"voxels", mask.elements()},
                                {"volumes", phantom_.volumes}});
  }

 private:
  Context& context_;
  Phantom phantom_;
  Buffer gradients_;
};

Grid grid_from(const Step& step) {
  Grid grid{step.param("shape").as<std::array<std::int64_t, 3>>(), {}};
  for (int axis = 0; axis < 3; ++axis)
    grid.to_world.rows[4 * axis + axis] = step.param("spacing").as_number();
  return grid;
}

GradientTable table_from(const Step& step) {
  const std::int64_t b0_volumes = step.param("b0_volumes").as_int();
  GradientTable table{std::vector<double>(b0_volumes), std::vector<Vector>(b0_volumes)};
  for (const Vector& direction : spiral_directions(step.param("directions").as<int>())) {
    table.b_values.push_back(step.param("b_value").as_number());
    table.vectors.push_back(direction);
  }
  return table;
}

}  // namespace
}  // namespace phantom

Plan plan_phantom(Step& step) {
  const Grid grid = phantom::grid_from(step);
  const GradientTable table = phantom::table_from(step);
  ::tract::Phantom record{{},
                          static_cast<int>(table.b_values.size()),
                          step.param("noise").as<float>(),
                          static_cast<unsigned long long>(step.param("random_seed").as_int())};
  std::ranges::copy(grid.shape, record.shape);
  std::vector<float> gradients;
  for (int volume = 0; volume < record.volumes; ++volume) {
    gradients.insert(gradients.end(), table.vectors[volume].begin(), table.vectors[volume].end());
    gradients.push_back(static_cast<float>(table.b_values[volume]));
  }
  step.use("phantom");

  Plan plan;
  ArraySpec& dwi = plan.outputs["dwi"] = grid.spec(DType::float32);
  dwi.axes.push_back({"volume", record.volumes});
  attach(table, dwi);
  plan.outputs["mask"] = grid.spec(DType::uint8);
  plan.splits.push_back({.axes = {{"dwi", 0}, {"mask", 0}}});
  plan.scratch_bytes = [bytes = buffer_bytes(gradients)](int, std::int64_t) { return bytes; };
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) {
    return std::make_unique<phantom::PhantomTask>(context, record, gradients);
  };
  return plan;
}

}  // namespace kiln::tract
