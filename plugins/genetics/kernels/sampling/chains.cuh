// Random-walk Metropolis, with a chain to a thread. Include it after the definition of
//
//   __device__ double log_likelihood(const double* parameters, const double* data, long long size);
//
// During the burn-in, each chain fits its normal proposal to the covariance of its own path, and scales it
// towards the best rate of acceptance (Andrieu and Thoms 2008).
#pragma once

#include <kiln/device/random.cuh>

#include "records.cuh"

namespace genetics {

constexpr int dimensions = DIMENSIONS;
constexpr double best_acceptance = dimensions == 1   ? 0.44
                                   : dimensions == 2 ? 0.35
                                   : dimensions < 5  ? 0.3
                                                     : 0.234;

struct Posterior {
  const Unknown* unknowns;
  const double* data;
  long long size;

  /// The prior is flat between the bounds.
  __device__ double operator()(const double* point) const {
    for (int i = 0; i < dimensions; ++i) {
      if (!(point[i] >= unknowns[i].least && point[i] <= unknowns[i].greatest)) return -INFINITY;
    }
    return ::log_likelihood(point, data, size);
  }
};

struct Chain {
  double point[dimensions];
  double mean[dimensions];
  double factor[dimensions][dimensions];  ///< The lower Cholesky factor of the path's covariance.
  double scale;

  /// Chains start apart, so that R-hat can tell whether they have met. Returns NaN if no start is possible.
  __device__ double start(const Posterior& posterior, kiln::Random random) {
    for (int i = 0; i < dimensions; ++i) {
      for (int j = 0; j < dimensions; ++j) factor[i][j] = i == j ? posterior.unknowns[i].step : 0;
    }
    scale = 1;
    for (double spread = 1; spread > 1e-6; spread *= 0.9) {
      for (int i = 0; i < dimensions; ++i) {
        const Unknown& unknown = posterior.unknowns[i];
        mean[i] = point[i] =
            random.truncated_normal(unknown.start, spread * unknown.step, unknown.least, unknown.greatest);
      }
      if (const double value = posterior(point); isfinite(value)) return value;
    }
    return NAN;
  }

  /// Returns the chance that the proposal had.
  __device__ double advance(const Posterior& posterior, kiln::Random random, ChainTally& tally) {
    double noise[dimensions];
    double proposal[dimensions];
    for (int i = 0; i < dimensions; ++i) {
      noise[i] = scale * random.normal();
      proposal[i] = point[i];
      for (int j = 0; j <= i; ++j) proposal[i] += factor[i][j] * noise[j];
    }
    const double value = posterior(proposal);
    const bool is_defined = value < INFINITY;
    tally.undefined += !is_defined;
    const double chance = is_defined ? exp(fmin(value - tally.log_likelihood, 0.0)) : 0;
    if (random.bernoulli(chance)) {
      for (int i = 0; i < dimensions; ++i) point[i] = proposal[i];
      tally.log_likelihood = value;
      ++tally.accepted;
    }
    return chance;
  }

  /// While `age` is 0 the averages have a short memory, to find scales far from the first guess and to forget
  /// the way from the start. Then they reach ever further back, and settle.
  __device__ void adapt(double chance, double age) {
    scale *= exp(2 * (chance - best_acceptance) / sqrt(age + 25));
    const double share = 1 / (dimensions * (10 + 3 * dimensions) + age / 2);
    double deviation[dimensions];
    for (int i = 0; i < dimensions; ++i) {
      deviation[i] = point[i] - mean[i];
      mean[i] += share * deviation[i];
    }
    // The covariance becomes (1 - share) (covariance + share deviation deviation'), by a rank-one update.
    const double fading = sqrt(1 - share);
    double weight = share;
    for (int j = 0; j < dimensions; ++j) {
      const double ratio = deviation[j] / factor[j][j];
      const double growth = 1 + weight * ratio * ratio;
      const double root = sqrt(growth);
      for (int i = j + 1; i < dimensions; ++i) {
        deviation[i] -= ratio * factor[i][j];
        factor[i][j] = fading * (root * factor[i][j] + weight * ratio / root * deviation[i]);
      }
      factor[j][j] *= fading * root;
      weight /= growth;
    }
  }
};

}  // namespace genetics

/// Makes the iterations from `begin` up to `end`. `trace` is (draw, chain, parameter).
extern "C" __global__ void __launch_bounds__(BLOCK)
    run_chains(genetics::Chain* states, genetics::ChainTally* tallies, double* trace,
               const genetics::Unknown* unknowns, const double* data, long long size,
               genetics::ChainSchedule schedule, long long begin, long long end) {
  const long long index = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (index >= schedule.chains) return;
  const genetics::Posterior posterior{unknowns, data, size};
  genetics::Chain chain;
  genetics::ChainTally tally{};
  if (begin == 0) {
    tally.log_likelihood =
        chain.start(posterior, kiln::Random(schedule.seed, genetics::for_chain_start, index));
  } else {
    chain = states[index];
    tally = tallies[index];
  }
  for (long long iteration = begin; iteration < end && !isnan(tally.log_likelihood); ++iteration) {
    const long long made = iteration + 1 - schedule.burn_in;
    if (made == 1) tally.accepted = tally.undefined = 0;
    const kiln::Random random(schedule.seed, genetics::for_proposal, index, static_cast<uint32_t>(iteration));
    const double chance = chain.advance(posterior, random, tally);
    if (made <= 0) chain.adapt(chance, static_cast<double>(max(iteration - schedule.burn_in / 2, 0LL)));
    if (made <= 0 || made % schedule.thin != 0) continue;
    double* row = trace + ((made / schedule.thin - 1) * schedule.chains + index) * genetics::dimensions;
    for (int i = 0; i < genetics::dimensions; ++i) row[i] = chain.point[i];
  }
  states[index] = chain;
  tallies[index] = tally;
}
