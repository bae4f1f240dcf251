// What the host and the samplers' kernels agree on. Both include this file.
#pragma once

namespace genetics {

/// Tells the uses of one seed apart. The simulator's purposes lie below these.
enum SamplerPurpose : unsigned {
  for_draws = 1000,  ///< Plus the distribution.
  for_chain_start = 1100,
  for_proposal,
  for_variances,
  for_effects,
  for_liabilities,
};

enum class Distribution { uniform, complex_uniform, bernoulli, normal, poisson, truncated_normal };

/// Each parameter is an array of one of the two types, or else one value for all elements.
struct DrawParameters {
  struct Source {
    const float* floats;
    const double* doubles;
    double value;
  };
  Source sources[4];
};

/// A parameter of a Metropolis model.
struct Unknown {
  double start;
  double step;
  double least;
  double greatest;
};

struct ChainSchedule {
  long long chains;
  long long burn_in;
  long long thin;
  unsigned long long seed;
};

/// What a chain has counted since its burn-in.
struct ChainTally {
  double log_likelihood;  ///< Where it stands; NaN if it found no start.
  long long accepted;
  long long undefined;  ///< Proposals whose log-likelihood was NaN or +infinity.
};

/// The spectrum is tabulated at even steps of asinh(gamma), with a point more at either end for
/// interpolation.
struct SelectionGrid {
  static constexpr int points = 1027;
  static constexpr double limit = 6.9077562789811370;  ///< asinh(500); exp(-gamma) must not underflow.
  static constexpr double step = 2 * limit / (points - 3);
};

}  // namespace genetics
