#include <fmt/core.h>
#include <kiln/sizes.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "formats/staging.hpp"
#include "formats/table_writer.hpp"
#include "regression/design.hpp"
#include "regression/eigensystem.hpp"
#include "regression/regression.hpp"
#include "sampling/stretches.hpp"
#include "sampling/trace.hpp"

namespace kiln::genetics {
namespace ridge {
namespace {

using ::genetics::Component;
using ::genetics::RidgeDraw;
using ::genetics::RidgeModel;

double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<float> transposed(const std::vector<double>& directions, const RidgeModel& model) {
  std::vector<float> result(std::int64_t{model.lines} * model.rank_stride);
  for (std::int64_t k = 0; k < model.rank; ++k) {
    for (std::int64_t i = 0; i < model.lines; ++i)
      result[i * model.rank_stride + k] = static_cast<float>(directions[k * model.stride + i]);
  }
  return result;
}

void write_pairs(const formats::Destination& destination, const std::vector<std::string>& header,
                 const std::vector<std::string>& names, const std::vector<double>& values) {
  formats::TableWriter table(destination, header);
  for (std::size_t i = 0; i < names.size(); ++i) table.write({names[i], values[i]});
  table.close();
}

class Regression {
 public:
  explicit Regression(Step& step)
      : is_probit_(step.param("response") == "probit"),
        panel_(step, is_probit_),
        iterations_(static_cast<int>(step.param("iterations").as_int())),
        chains_(step.param("chains").as_int()),
        path_(step.path("path")),
        effects_path_(step.optional_path("effects_path")),
        files_{.summary = step.optional_path("summary_path"), .plot = step.optional_path("plot_path")},
        centred_(panel_.trait) {
    model_.degrees = step.param("prior_degrees").as_number();
    model_.marker_scale = step.param("marker_scale").as_number();
    model_.residual_scale = step.param("residual_scale").as_number();
    model_.seed = step.param("random_seed").as_int();
    model_.lines = static_cast<int>(centred_.size());
    model_.stride = static_cast<int>(padded_row(model_.lines));
    model_.burn_in = step.param("burn_in").value_or(iterations_ / 5);
    if (iterations_ - model_.burn_in < fewest_draws) {
      step.refuse_param("iterations", fmt::format("after a burn-in of {}, fewer than {} sweeps are left",
                                                  model_.burn_in, fewest_draws));
    }
    describe_trait(step);
    check_marker_prior(step);
    Design::declare(step);
    step.use("gibbs", {.constants = {{"PROBIT", is_probit_}}, .facts = {{"chains", chains_}}});
  }

  /// The chains' buffers are counted on top of the decomposition's, though those are freed first.
  [[nodiscard]] std::size_t scratch_bytes() const {
    const std::int64_t rank = std::min<std::int64_t>(model_.lines, std::ssize(panel_.markers));
    return Design::scratch_bytes(panel_) + buffer_bytes<float>(chains_ * (model_.stride + padded_row(rank))) +
           buffer_bytes<double>(chains_ * rank) + buffer_bytes<RidgeDraw>(chains_ * iterations_);
  }

  void run(Context& context) const {
    const Design design(context, panel_);
    const Posterior posterior = sample(context, design);
    const std::vector<double> effects = design.marker_effects(posterior.coordinates);
    std::vector<double> values(panel_.ids.size());
    for (std::int64_t line = 0; line < std::ssize(values); ++line)
      values[line] = inner(panel_.genotypes_of(line), effects);
    write_pairs(formats::stage(context, path_), {"id", "g"}, panel_.ids, values);
    if (effects_path_)
      write_pairs(formats::stage(context, *effects_path_), {"marker", "effect"}, panel_.markers, effects);

    context.report("lines", panel_.ids.size());
    context.report("phenotyped_lines", model_.lines);
    context.report("markers", panel_.markers.size());
    context.report("missing_genotypes", panel_.missing_genotypes);
    publish_trace(context, posterior.trace, files_);
  }

 private:
  struct Posterior {
    Trace trace;
    std::vector<double> coordinates;  ///< The mean of the effects along each of the design's directions.
  };

  void describe_trait(Step& step) {
    model_.first_residual_variance = 1;
    if (is_probit_) return;
    model_.trait_mean = std::reduce(centred_.begin(), centred_.end()) / model_.lines;
    for (double& value : centred_) value -= model_.trait_mean;
    const double variance = inner(centred_, centred_) / (model_.lines - 1);
    model_.first_residual_variance = variance / 2;
    const double suited = 2 * model_.residual_scale / (model_.degrees + 2);
    if (variance < suited / 10 || variance > suited * 10) {
      step.warn(fmt::format(
          "the trait's variance is {:.3g}, but the priors suit one near {:.3g}; standardise it, or "
          "multiply 'marker_scale' and 'residual_scale' by {:.3g}",
          variance, suited, variance / suited));
    }
  }

  /// A prior on each effect becomes a strong one on their sum as markers are added.
  void check_marker_prior(Step& step) const {
    const double spread = inner(panel_.genotypes, panel_.genotypes) / static_cast<double>(panel_.ids.size());
    const double suited = model_.first_residual_variance * (model_.degrees + 2) / spread;
    if (model_.marker_scale < 5 * suited) return;
    step.warn(
        fmt::format("with these markers, the prior expects more genetic variance than the trait has, and so "
                    "shrinks the effects too little; a 'marker_scale' near {:.2g} would expect half of it",
                    suited));
  }

  [[nodiscard]] Posterior sample(Context& context, const Design& design) const {
    const std::vector<double>& lengths = design.lengths();
    const std::vector<double> responses = design.project(centred_);
    std::vector<Component> table(lengths.size());
    std::ranges::transform(lengths, responses, table.begin(), [](double a, double b) {
      return Component{a, b};
    });
    RidgeModel model = model_;
    model.rank = static_cast<int>(lengths.size());
    model.rank_stride = static_cast<int>(padded_row(model.rank));
    model.unexplained = std::max(inner(centred_, centred_) - inner(responses, responses), 0.0);
    model.first_marker_variance = model.first_residual_variance * model.lines / inner(lengths, lengths);

    const Buffer components = context.upload(table);
    const Buffer directions =
        is_probit_
            ? context.upload(std::vector<float>(design.directions().begin(), design.directions().end()))
            : Buffer();
    const Buffer by_line = is_probit_ ? context.upload(transposed(design.directions(), model)) : Buffer();
    const Buffer is_upper =
        is_probit_ ? context.upload(std::vector<std::uint8_t>(panel_.trait.begin(), panel_.trait.end()))
                   : Buffer();
    const Buffer work = context.upload(std::vector<float>(chains_ * (model.stride + model.rank_stride)));
    const Buffer means = context.upload(std::vector<double>(chains_ * model.rank));
    const Buffer draws = context.allocate(chains_ * iterations_ * sizeof(RidgeDraw));
    // Launches are short enough for an interruption to be heard.
    const std::int64_t sweep_cost = std::int64_t{model.rank} * (is_probit_ ? model.stride : 100);
    const std::int64_t launch_sweeps = std::min<std::int64_t>(1 + 1'000'000'000 / sweep_cost, 4096);
    std::vector<double> sums;
    const auto advance = [&](Range sweeps) {
      context.launch("gibbs", {{"components", components},
                               {"directions", directions},
                               {"by_line", by_line},
                               {"is_upper", is_upper},
                               {"work", work},
                               {"means", means},
                               {"trace", draws},
                               {"model", model},
                               {"begin", static_cast<int>(sweeps.begin)},
                               {"end", static_cast<int>(sweeps.end)}});
      sums = context.download<double>(means.data(), chains_ * model.rank);
    };
    const auto changed = [&](std::int64_t sweeps) {
      return std::vector<DeviceBytes>{{"work", work.data(), work.bytes()},
                                      {"means", means.data(), means.bytes()},
                                      {"trace", draws.data(), sweeps * chains_ * sizeof(RidgeDraw)}};
    };
    Stretches{iterations_, launch_sweeps, advance, changed}.run(context);

    const std::int64_t kept = chains_ * (iterations_ - model.burn_in);
    Posterior posterior{
        trace_of(context.download<RidgeDraw>(draws.as<RidgeDraw>() + chains_ * model.burn_in, kept)),
        std::vector<double>(model.rank)};
    for (std::size_t i = 0; i < sums.size(); ++i)
      posterior.coordinates[i % model.rank] += sums[i] / static_cast<double>(kept);
    return posterior;
  }

  [[nodiscard]] Trace trace_of(const std::vector<RidgeDraw>& draws) const {
    Trace trace{{"intercept", "marker_variance"}, chains_, {}};
    if (!is_probit_) trace.names.emplace_back("residual_variance");
    for (const RidgeDraw& draw : draws) {
      trace.values.insert(trace.values.end(), {draw.intercept, draw.marker_variance});
      if (!is_probit_) trace.values.push_back(draw.residual_variance);
    }
    return trace;
  }

  bool is_probit_;
  Panel panel_;
  int iterations_;
  std::int64_t chains_;
  std::filesystem::path path_;
  std::optional<std::filesystem::path> effects_path_;
  TraceFiles files_;
  std::vector<double> centred_;
  RidgeModel model_{};
};

}  // namespace
}  // namespace ridge

Plan plan_ridge(Step& step) {
  const auto regression = std::make_shared<const ridge::Regression>(step);
  Plan plan;
  plan.scratch_bytes = [regression](int, std::int64_t) { return regression->scratch_bytes(); };
  plan.start = for_each_slab([regression](Context& context, const Slab&) { regression->run(context); });
  return plan;
}

}  // namespace kiln::genetics
