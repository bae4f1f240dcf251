#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>
#include <optional>

#include "common/harmonics.hpp"
#include "common/sphere.hpp"
#include "maps/maps.hpp"
#include "maps/response.hpp"
#include "maps/tensor.hpp"

namespace kiln::tract {
namespace csd {
namespace {

using ::tract::constraint_count;
using ::tract::TensorSummary;

/// All that the kernel's tables depend on, but for the response.
struct Model {
  Gradients gradients;
  int order = 0;
  double penalty = 1;
  Matrix at_gradients;
  Matrix at_constraints;
  bool is_determined = true;  ///< Whether the directions alone fix every coefficient.
};

/// A table for the kernel, with row i of `matrix` at `places[i]`, and zeros elsewhere.
std::vector<float> padded(const Matrix& matrix, double scale, const std::vector<int>& places, int rows) {
  Matrix table(rows, static_cast<int>(round_up(matrix.columns + 1, ::tract::row_multiple)));
  for (int i = 0; i < matrix.rows; ++i) {
    for (int k = 0; k < matrix.columns; ++k) table(places[i], k) = scale * matrix(i, k);
  }
  return table.to_floats();
}

std::vector<float> padded(const Matrix& matrix) {
  std::vector<int> places(matrix.rows);
  std::iota(places.begin(), places.end(), 0);
  return padded(matrix, 1, places, matrix.rows);
}

/// The equations are divided by the response's gain at degree 0, so that they do not depend on the scan's
/// units.
VoxelFit with_tables(VoxelFit fit, const Model& model, const Response& response) {
  constexpr int first_order = 4;
  constexpr double ridge = 2e-4;
  const auto& [b0_volumes, weighted_volumes, directions, b_values] = model.gradients;
  const double b = shells_of(model.gradients).front().b_value;
  const double scale = 1 / response.gain(0, b);
  const std::vector<int> degrees = degrees_of(model.order);
  const int count = coefficient_count(model.order);

  Matrix design = model.at_gradients;
  for (int k = 0; k < count; ++k) {
    const double gain = scale * response.gain(degrees[k], b);
    for (int i = 0; i < design.rows; ++i) design(i, k) *= gain;
  }
  Matrix gram = design.transposed() * design;
  const std::vector<double> ridges(count, model.is_determined ? 0 : ridge * gram(0, 0));
  for (int k = 0; k < count; ++k) gram(k, k) += ridges[k];
  // The first guess keeps only the low degrees, which noise disturbs least.
  Matrix first_fit = least_squares_inverse(design, ridges);
  std::fill(first_fit.values.begin() +
                std::min(count, coefficient_count(first_order)) * std::ptrdiff_t{first_fit.columns},
            first_fit.values.end(), 0);
  // DIPY's scale for the penalty, which it states for a sphere of 362 directions.
  Matrix penalties = model.at_constraints;
  for (double& value : penalties.values) value *= model.penalty * count / std::sqrt(362.0 * constraint_count);

  const auto volumes = static_cast<int>(b0_volumes.size() + weighted_volumes.size());
  fit.arguments.add_table("first_fit", padded(first_fit.transposed(), scale, weighted_volumes, volumes));
  fit.arguments.add_table("design", padded(design, scale, weighted_volumes, volumes));
  fit.arguments.add_table("gram", padded(gram));
  fit.arguments.add_table("penalties", padded(penalties));
  fit.arguments.add_table("amplitudes", penalties.transposed().to_floats());
  fit.reported = {{"sh_order", model.order},
                  {"response", Value::List{response.axial, response.radial, response.unweighted}}};
  return fit;
}

Model model_from(const Step& step) {
  constexpr int usual_order = 8;
  Model model;
  model.gradients = gradients_of(step.input("dwi"));
  require_one_shell(model.gradients);
  model.order = chosen_order(step, model.gradients, usual_order);
  model.penalty = step.param("penalty").as_number();
  model.at_gradients = harmonics_at(model.order, model.gradients.directions);
  model.at_constraints = harmonics_at(model.order, even_directions(constraint_count));
  // The constraint stands in for some directions, but not for most.
  const int rank = orthonormal_basis(model.at_gradients).columns;
  if (rank < coefficient_count(2) || 3 * rank < model.at_gradients.columns) {
    refuse("the scan has too few distinct directions for deconvolution of order {}: {}", model.order, rank);
  }
  model.is_determined = rank == model.at_gradients.columns;
  return model;
}

Response given_response(const Step& step) {
  constexpr double fastest = 0.01;
  const auto [axial, radial, unweighted] = step.param("response").as<std::array<double, 3>>();
  const Response response{axial, radial, unweighted};
  if (!(response.radial >= 0 && response.radial < response.axial && response.axial <= fastest &&
        response.unweighted > 0)) {
    step.refuse_param("response",
                      "expected the axial diffusivity, a lower radial one, both in mm^2/s, and the signal, "
                      "such as [1.7e-3, 0.3e-3, 1000]");
  }
  return response;
}

struct Estimation {
  VoxelFit tensors;
  std::int64_t voxels;
  std::int64_t most_voxels;
};

/// Takes the scan whole, since no voxel can be deconvolved before all have been seen.
class EstimatingTask : public Task {
 public:
  EstimatingTask(Context& context, Estimation estimation, VoxelFit fit, Model model)
      : context_(context),
        estimation_(std::move(estimation)),
        fit_(std::move(fit)),
        model_(std::move(model)) {}

  void run(const Slab& slab) override {
    std::vector<TensorSummary> summaries(estimation_.voxels);
    const Buffer buffer = context_.allocate(summaries.size() * sizeof(TensorSummary));
    estimation_.tensors.arguments.add("summaries", buffer);
    VoxelFitTask tensors(context_, estimation_.tensors);
    tensors.run(slab);
    context_.download(summaries.data(), buffer.data(), buffer.bytes());

    VoxelFitTask deconvolution(
        context_, with_tables(fit_, model_, estimate_response(summaries, estimation_.most_voxels)));
    deconvolution.run(slab);
    deconvolution.finish(slab);
  }

 private:
  Context& context_;
  Estimation estimation_;
  VoxelFit fit_;
  Model model_;
};

}  // namespace
}  // namespace csd

Plan plan_csd(Step& step) {
  const csd::Model model = csd::model_from(step);
  const int count = coefficient_count(model.order);
  const ArraySpec coefficients = coefficients_spec(step, count);
  VoxelFit fit = VoxelFit::declare(step, "csd", {{"COEFFICIENTS", count}});
  fit.arguments.add("low_share", step.param("threshold").as<float>());
  if (step.has_param("response")) {
    return plan_voxel_fit(csd::with_tables(fit, model, csd::given_response(step)),
                          {{"coefficients", coefficients}});
  }

  constexpr float min_signal = 1e-4f;
  constexpr Response typical = {1.7e-3, 0.3e-3, 1};
  const csd::Estimation estimation{declare_tensor_fit(step, "tensor_summary", min_signal),
                                   coefficients.elements() / count, step.param("response_voxels").as_int()};
  const std::size_t bytes = estimation.tensors.scratch_bytes() +
                            buffer_bytes<csd::TensorSummary>(estimation.voxels) +
                            csd::with_tables(fit, model, typical).scratch_bytes();
  Plan plan;
  plan.outputs["coefficients"] = coefficients;
  plan.scratch_bytes = [bytes](int, std::int64_t) { return bytes; };
  plan.start = [=](Context& context) {
    return std::make_unique<csd::EstimatingTask>(context, estimation, fit, model);
  };
  return plan;
}

}  // namespace kiln::tract
