// What the steps that fit a model in each voxel of a scan have in common: the mask, the slabs and the
// outputs.
#pragma once

#include <cstddef>
#include <kiln/plan.hpp>
#include <string>
#include <vector>

#include "common/gradients.hpp"
#include "common/grid.hpp"

namespace kiln::tract {

/// An image on the grid of the step's `dwi`, with a further axis if that has a name.
ArraySpec map_spec(const Step& step, DType dtype, const Axis& further = {});

/// The same for `count` harmonics in each voxel.
ArraySpec coefficients_spec(const Step& step, int count);

/// The parameter `sh_order`, or the highest order up to `usual` that the directions allow.
int chosen_order(const Step& step, const Gradients& gradients, int usual);

/// Tables and numbers for a kernel, by the names in its job's `args`.
class FitArguments {
 public:
  template <class T>
  void add_table(std::string_view name, const std::vector<T>& values) {
    const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
    tables_.push_back({name, {bytes, bytes + values.size() * sizeof(T)}});
  }
  void add(std::string_view name, const Argument& value) { numbers_.push_back({name, value}); }

  [[nodiscard]] std::size_t scratch_bytes() const;
  /// The tables live as long as `buffers` does.
  std::vector<NamedArgument> upload(Context& context, std::vector<Buffer>& buffers) const;

 private:
  struct Table {
    std::string_view name;
    std::vector<std::byte> bytes;
  };
  std::vector<Table> tables_;
  std::vector<NamedArgument> numbers_;
};

/// A job whose kernel takes `voxels`, its own arguments, and the step's outputs by their names.
struct VoxelFit {
  std::string job;
  GridMap to_mask{};
  FitArguments arguments = {};
  Value::Map reported = {};

  /// Declares the job, for a step with the inputs `dwi` and, optionally, `mask`.
  static VoxelFit declare(Step& step, const std::string& job, Value::Map constants = {});
  [[nodiscard]] std::size_t scratch_bytes() const;
};

class VoxelFitTask : public Task {
 public:
  VoxelFitTask(Context& context, VoxelFit fit);

  void run(const Slab& slab) override;
  State save(const Slab& whole_ports) override;
  void restore(const State& state, const Slab& whole_ports) override;
  void finish(const Slab& whole_ports) override;

 private:
  Context& context_;
  VoxelFit fit_;
  Buffer any_inside_;
  std::vector<Buffer> tables_;
  std::vector<NamedArgument> arguments_;
};

/// Runs `fit` on slabs along x.
Plan plan_voxel_fit(const VoxelFit& fit, std::map<std::string, ArraySpec, std::less<>> outputs);

}  // namespace kiln::tract
