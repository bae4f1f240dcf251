#include "common/harmonics.hpp"
#include "maps/maps.hpp"
#include "maps/voxel_fit.hpp"

namespace kiln::tract {

Plan plan_qball(Step& step) {
  constexpr int usual_order = 6;
  const Gradients gradients = gradients_of(step.input("dwi"));
  const int order = chosen_order(step, gradients, usual_order);
  const ShellModel model = shell_model(gradients, order, step.param("smoothing").as_number());
  const bool is_opdt = step.param("model") == "opdt";
  std::vector<int> volumes = gradients.b0_volumes;
  volumes.insert(volumes.end(), gradients.weighted_volumes.begin(), gradients.weighted_volumes.end());

  VoxelFit fit = VoxelFit::declare(step, "qball", {{"COEFFICIENTS", model.inverse.rows}, {"OPDT", is_opdt}});
  fit.arguments.add_table("order", volumes);
  fit.arguments.add_table("weights", qball_weights(model, is_opdt).to_floats());
  fit.arguments.add("b0_count", static_cast<int>(gradients.b0_volumes.size()));
  fit.arguments.add("min_signal", step.param("min_signal").as<float>());
  fit.reported = {{"sh_order", order}};
  return plan_voxel_fit(fit, {{"coefficients", coefficients_spec(step, model.inverse.rows)},
                              {"gfa", map_spec(step, DType::float32)}});
}

}  // namespace kiln::tract
