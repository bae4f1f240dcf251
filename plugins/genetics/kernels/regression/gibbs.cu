// The Gibbs sampler of ridge regression, with a block to a chain. Along the design's singular vectors the
// effects are independent given the variances, so a sweep draws them all at once.
#include <kiln/device/random.cuh>

#include "kernels/sampling/records.cuh"
#include "records.cuh"
#include "team.cuh"

using genetics::Component;
using genetics::RidgeDraw;
using genetics::RidgeModel;

constexpr bool is_probit = PROBIT;
constexpr int lanes = BLOCK == 1 ? 1 : 32;
constexpr int teams = BLOCK / lanes;
constexpr int column_run = BLOCK == 1 ? genetics::row_multiple : 1;
using Row = Team<lanes>;

__device__ void meet_block() {
  if constexpr (BLOCK > 1) __syncthreads();
}

/// Every thread gets both sums, and sees what the others stored before.
__device__ double2 block_sum(double2 value) {
  if constexpr (BLOCK > 1) {
    __shared__ double2 parts[teams];
    value = make_double2(Row::sum(value.x), Row::sum(value.y));
    __syncthreads();
    if (Row::lane() == 0) parts[threadIdx.x / lanes] = value;
    __syncthreads();
    value = Row::lane() < teams ? parts[Row::lane()] : make_double2(0, 0);
  }
  return make_double2(Row::sum(value.x), Row::sum(value.y));
}

/// Sets `result` to the sum of the rows of `matrix` times their `weights`. Each thread sums columns of its
/// own.
__device__ void weigh_rows(const float* __restrict__ matrix, int rows, int stride, const float* weights,
                           float* result) {
  for (int first = threadIdx.x * column_run; first < stride; first += BLOCK * column_run) {
    float sums[column_run] = {};
#pragma unroll 32
    for (int k = 0; k < rows; ++k) {
      const float* row = matrix + static_cast<long long>(k) * stride + first;
      for (int j = 0; j < column_run; ++j) sums[j] += weights[k] * row[j];
    }
    for (int j = 0; j < column_run; ++j) result[first + j] = sums[j];
  }
}

struct Sampler {
  const RidgeModel& model;
  float* liabilities;  ///< Between sweeps, the lines' genetic values.
  float* coordinates;  ///< The liabilities along each component, and then its share of the genetic values.

  __device__ kiln::Random stream(unsigned purpose, int item, int sweep) const {
    return {model.seed, purpose, static_cast<uint64_t>(blockIdx.x) << 32 | item,
            static_cast<uint32_t>(sweep)};
  }

  /// The draws that do not depend on the chain's state, and so are made for many sweeps side by side.
  __device__ RidgeDraw noise(int sweep) const {
    kiln::Random random = stream(genetics::for_variances, 0, sweep);
    const double markers = 2 * random.gamma((model.degrees + model.rank) / 2);
    const double residuals = 2 * random.gamma((model.degrees + model.lines) / 2);
    return {markers, residuals, random.normal() / sqrt(static_cast<double>(model.lines))};
  }

  /// Returns their mean.
  __device__ double draw_liabilities(const bool* is_upper, double intercept, int sweep) const {
    double sum = 0;
    for (int i = threadIdx.x; i < model.lines; i += BLOCK) {
      const double liability = stream(genetics::for_liabilities, i, sweep)
                                   .truncated_normal(intercept + liabilities[i], 1,
                                                     is_upper[i] ? 0 : -INFINITY, is_upper[i] ? INFINITY : 0);
      liabilities[i] = static_cast<float>(liability);
      sum += liability;
    }
    return block_sum(make_double2(sum, 0)).x / model.lines;
  }

  /// Returns the sums of squares of the effects and of their residuals. `means` adds up the conditional
  /// means, which vary less than the draws.
  __device__ double2 draw_effects(const Component* components, double* means, const RidgeDraw& state,
                                  int sweep) const {
    const double penalty = state.residual_variance / state.marker_variance;
    double2 squares = make_double2(0, 0);
    for (int k = threadIdx.x; k < model.rank; k += BLOCK) {
      const double length = components[k].length;
      const double response = is_probit ? coordinates[k] : components[k].response;
      const double inverse = 1 / (length * length + penalty);
      const double mean = length * response * inverse;
      const double effect =
          mean + sqrt(state.residual_variance * inverse) * stream(genetics::for_effects, k, sweep).normal();
      if (sweep >= model.burn_in) means[k] += mean;
      if constexpr (is_probit) coordinates[k] = static_cast<float>(length * effect);
      squares.x += effect * effect;
      squares.y += (response - length * effect) * (response - length * effect);
    }
    return block_sum(squares);
  }
};

/// Makes the sweeps from `begin` up to `end`. `directions` is (component, line), with rows of length 1, and
/// `by_line` its transpose. `trace` is (sweep, chain). Each chain has `stride` + `rank_stride` of `work`, and
/// `rank` of `means`; both start as zeros.
extern "C" __global__ void __launch_bounds__(BLOCK)
    gibbs(const Component* __restrict__ components, const float* __restrict__ directions,
          const float* __restrict__ by_line, const bool* __restrict__ is_upper, float* work, double* means,
          RidgeDraw* trace, RidgeModel model, int begin, int end) {
  const long long chain = blockIdx.x;
  float* own_work = work + chain * (model.stride + model.rank_stride);
  const Sampler sampler{model, own_work, own_work + model.stride};
  const auto row = [&](long long sweep) -> RidgeDraw& { return trace[sweep * gridDim.x + chain]; };
  for (int sweep = begin + threadIdx.x; sweep < end; sweep += BLOCK) row(sweep) = sampler.noise(sweep);
  meet_block();

  // Chains start up to a factor of four apart, so that R-hat can tell whether they have met.
  const double spread = 0.5 + 1.5 * sampler.stream(genetics::for_chain_start, 0, 0).uniform();
  RidgeDraw state = begin > 0 ? row(begin - 1)
                              : RidgeDraw{spread * model.first_marker_variance, model.first_residual_variance,
                                          model.trait_mean};
  for (int sweep = begin; sweep < end; ++sweep) {
    const RidgeDraw noise = row(sweep);
    double centre = model.trait_mean;
    if constexpr (is_probit) {
      centre = sampler.draw_liabilities(is_upper, state.intercept, sweep);
      // The same thread goes on to use each coordinate, and each genetic value below.
      weigh_rows(by_line, model.lines, model.rank_stride, sampler.liabilities, sampler.coordinates);
    }
    const double2 squares = sampler.draw_effects(components, means + chain * model.rank, state, sweep);
    const double shift = sqrt(state.residual_variance) * noise.intercept;
    state.intercept = centre + shift;
    state.marker_variance = (model.marker_scale + squares.x) / noise.marker_variance;
    if constexpr (is_probit) {
      weigh_rows(directions, model.rank, model.stride, sampler.coordinates, sampler.liabilities);
    } else {
      const double residuals = model.unexplained + squares.y + model.lines * shift * shift;
      state.residual_variance = (model.residual_scale + residuals) / noise.residual_variance;
    }
    if (threadIdx.x == 0) row(sweep) = state;
  }
}
