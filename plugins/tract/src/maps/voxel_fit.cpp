#include "maps/voxel_fit.hpp"

#include <kiln/device_state.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "common/harmonics.hpp"
#include "common/voxel_order.hpp"
#include "kernels/maps/voxels.cuh"

namespace kiln::tract {

ArraySpec map_spec(const Step& step, DType dtype, const Axis& further) {
  const ArraySpec& dwi = step.input("dwi");
  ArraySpec spec = grid_of(dwi, "the scan").spec(dtype);
  if (!further.name.empty()) spec.axes.push_back(further);
  if (const Value* space = find(dwi.attributes, "space")) set(spec.attributes, "space", *space);
  return spec;
}

ArraySpec coefficients_spec(const Step& step, int count) {
  ArraySpec spec = map_spec(step, DType::float32, {"coefficient", count});
  note_voxel_order(spec);
  return spec;
}

int chosen_order(const Step& step, const Gradients& gradients, int usual) {
  const Value& given = step.param("sh_order");
  if (given.is_null()) return highest_order(gradients, usual);
  if (given.as_int() % 2 != 0) step.refuse_param("sh_order", "the order must be even");
  return static_cast<int>(given.as_int());
}

std::size_t FitArguments::scratch_bytes() const {
  std::size_t bytes = 0;
  for (const Table& table : tables_) bytes += buffer_bytes(table.bytes);
  return bytes;
}

std::vector<NamedArgument> FitArguments::upload(Context& context, std::vector<Buffer>& buffers) const {
  std::vector<NamedArgument> arguments = numbers_;
  for (const Table& table : tables_)
    arguments.push_back({table.name, buffers.emplace_back(context.upload(table.bytes))});
  return arguments;
}

VoxelFit VoxelFit::declare(Step& step, const std::string& job, Value::Map constants) {
  VoxelFit fit{job};
  DType mask_type = DType::uint8;
  if (step.has_input("mask")) {
    mask_type = step.input("mask").dtype;
    fit.to_mask = map_onto(grid_of_volume(step.input("mask"), "the mask"),
                           grid_of(step.input("dwi"), "the scan").to_world);
  }
  set(constants, "MASK_T", kernel_type_of(mask_type));
  step.use(job, {.constants = std::move(constants), .facts = {{"volumes", step.input("dwi").axes[3].size}}});
  return fit;
}

std::size_t VoxelFit::scratch_bytes() const { return buffer_bytes<int>(1) + arguments.scratch_bytes(); }

VoxelFitTask::VoxelFitTask(Context& context, VoxelFit fit)
    : context_(context),
      fit_(std::move(fit)),
      any_inside_(context.upload(std::vector<int>(1))),
      arguments_(fit_.arguments.upload(context, tables_)) {}

void VoxelFitTask::run(const Slab& slab) {
  const ArrayView& dwi = slab.input("dwi");
  const ::tract::Voxels voxels{.dwi = dwi.as<float>(),
                               .mask = slab.inputs.contains("mask") ? slab.input("mask").data : nullptr,
                               .any_inside = any_inside_.as<int>(),
                               .count = dwi.elements() / dwi.shape[3],
                               .to_mask = fit_.to_mask,
                               .first_x = static_cast<int>(dwi.offset[0]),
                               .size_y = static_cast<int>(dwi.shape[1]),
                               .size_z = static_cast<int>(dwi.shape[2]),
                               .volumes = static_cast<int>(dwi.shape[3])};
  std::vector<NamedArgument> arguments = arguments_;
  arguments.push_back({"voxels", voxels});
  arguments.push_back({"voxel_count", voxels.count});
  for (const auto& [name, output] : slab.outputs) arguments.push_back(NamedArgument::of(name, output));
  context_.launch(fit_.job, arguments);
}

State VoxelFitTask::save(const Slab& /*whole_ports*/) {
  State state;
  save_memory(context_, state, "any_inside", any_inside_.data(), any_inside_.bytes());
  return state;
}

void VoxelFitTask::restore(const State& state, const Slab& /*whole_ports*/) {
  merge_memory<int>(context_, state, "any_inside", any_inside_.data(), any_inside_.bytes(), std::bit_or());
}

void VoxelFitTask::finish(const Slab& /*whole_ports*/) {
  for (const auto& [name, value] : fit_.reported) context_.report(name, value);
  if (context_.download<int>(any_inside_.data()) == 0)
    context_.warn("the mask covers no voxel of the scan, so the maps are zero");
}

Plan plan_voxel_fit(const VoxelFit& fit, std::map<std::string, ArraySpec, std::less<>> outputs) {
  Plan plan;
  plan.outputs = std::move(outputs);
  Split& split = plan.splits.emplace_back(Split{.axes = {{"dwi", 0}}});
  for (const auto& [name, spec] : plan.outputs) split.axes[name] = 0;
  plan.scratch_bytes = [bytes = fit.scratch_bytes()](int, std::int64_t) { return bytes; };
  plan.sharing = Sharing::parallel;
  plan.start = [fit](Context& context) { return std::make_unique<VoxelFitTask>(context, fit); };
  return plan;
}

}  // namespace kiln::tract
