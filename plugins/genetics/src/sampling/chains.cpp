#include "sampling/chains.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

#include "sampling/stretches.hpp"

namespace kiln::genetics {
namespace {

using ::genetics::ChainTally;

void report_tallies(Context& context, const std::vector<ChainTally>& tallies, std::int64_t iterations) {
  const auto rate = [&](const ChainTally& tally) {
    return static_cast<double>(tally.accepted) / static_cast<double>(iterations);
  };
  double sum = 0;
  std::int64_t undefined = 0;
  for (const ChainTally& tally : tallies) {
    sum += rate(tally);
    undefined += tally.undefined;
  }
  const auto [least, greatest] = std::ranges::minmax(tallies, {}, rate);
  context.report("acceptance", Value::Map{{"mean", sum / static_cast<double>(tallies.size())},
                                          {"min", rate(least)},
                                          {"max", rate(greatest)}});
  context.report("undefined_proposals", undefined);
  if (undefined > 0) {
    context.warn(
        fmt::format("the log-likelihood was NaN or +infinity for {} proposals, which were rejected; 'min' "
                    "and 'max' can keep the chains away from there",
                    undefined));
  }
}

}  // namespace

MetropolisChains::MetropolisChains(Step& step, std::string job, std::vector<std::string> names,
                                   Value::Map constants)
    : job_(std::move(job)),
      names_(std::move(names)),
      iterations_(step.param("iterations").as_int()),
      schedule_{.chains = step.param("chains").as_int(),
                .burn_in = step.param("burn_in").value_or(iterations_ / 2),
                .thin = step.param("thin").as_int(),
                .seed = static_cast<std::uint64_t>(step.param("random_seed").as_int())},
      files_{step.optional_path("path"), step.optional_path("trace_path"), step.optional_path("plot_path")} {
  if (iterations_ - schedule_.burn_in < fewest_draws * schedule_.thin) {
    step.refuse_param("iterations",
                      fmt::format("after a burn-in of {} and thinning by {}, fewer than {} draws are left",
                                  schedule_.burn_in, schedule_.thin, fewest_draws));
  }
  set(constants, "DIMENSIONS", names_.size());
  step.use(job_, {.constants = constants, .facts = {{"chains", schedule_.chains}}});
}

ArraySpec MetropolisChains::trace_spec() const {
  return {.dtype = DType::float64,
          .axes = {{"draw", (iterations_ - schedule_.burn_in) / schedule_.thin},
                   {"chain", schedule_.chains},
                   {"parameter", std::ssize(names_)}}};
}

std::int64_t MetropolisChains::state_doubles() const {
  // Two vectors, a matrix and a scale.
  return schedule_.chains * (std::ssize(names_) + 1) * (std::ssize(names_) + 1);
}

std::size_t MetropolisChains::scratch_bytes() const {
  return buffer_bytes<double>(state_doubles()) + buffer_bytes<ChainTally>(schedule_.chains) +
         buffer_bytes<Unknown>(std::ssize(names_));
}

Trace MetropolisChains::run(Context& context, const std::vector<Unknown>& unknowns, const void* data,
                            std::int64_t data_size, const ArrayView& trace) const {
  // Short launches let a run be interrupted, and end at once if no chain can start.
  constexpr std::int64_t launch_iterations = 500;
  const Buffer states = context.allocate(state_doubles() * sizeof(double));
  const Buffer counters = context.allocate(schedule_.chains * sizeof(ChainTally));
  const Buffer bounds = context.upload(unknowns);
  std::vector<ChainTally> tallies;
  const auto advance = [&](Range stretch) {
    context.launch(job_, {{"states", states},
                          {"tallies", counters},
                          {"trace", trace.data},
                          {"unknowns", bounds},
                          {"data", data},
                          {"data_size", data_size},
                          {"schedule", schedule_},
                          {"begin", stretch.begin},
                          {"end", stretch.end}});
    tallies = context.download<ChainTally>(counters.data(), schedule_.chains);
    if (std::ranges::any_of(tallies,
                            [](const ChainTally& tally) { return std::isnan(tally.log_likelihood); })) {
      refuse(
          "the log-likelihood is not finite at or near the parameters' 'start'; choose another, and check "
          "the data for NaN");
    }
  };
  const auto changed = [&](std::int64_t reached) {
    const std::int64_t draws = std::max<std::int64_t>(reached - schedule_.burn_in, 0) / schedule_.thin;
    return std::vector<DeviceBytes>{{"chains", states.data(), states.bytes()},
                                    {"tallies", counters.data(), counters.bytes()},
                                    {"trace", trace.data, draws * (trace.bytes() / trace.shape[0])}};
  };
  Stretches{iterations_, launch_iterations, advance, changed}.run(context);
  report_tallies(context, tallies, iterations_ - schedule_.burn_in);
  return {names_, schedule_.chains, context.download<double>(trace.data, trace.elements())};
}

}  // namespace kiln::genetics
