// Measures how each column varies along the angles. A thread takes one stretch of one column.
#include "common.cuh"

using namespace tomo::stripes;

constexpr int mean_angles = 10;
constexpr int before = mean_angles / 2;
constexpr int held = survey_angles + mean_angles - 1;

__device__ __noinline__ float stand_in(const float* line, int column, int columns) {
  return tomo::repaired(line, column, columns);
}

/// The second difference changes its sign at 7 samples of 10 in white noise, and at fewer than 1 of 10 in the
/// projections of a phantom. The votes balance at 1 of 4. Bends that rounding could cause do not vote.
__device__ inline int noise_vote(const float* at) {
  const float bend = (at[-1] - at[0]) + (at[1] - at[0]);
  const float next_bend = (at[0] - at[1]) + (at[2] - at[1]);
  const float rounding = 4e-6f * fabsf(at[0]);
  const int vote = (bend < 0) != (next_bend < 0) ? 3 : -1;
  return fabsf(bend) > rounding && fabsf(next_bend) > rounding ? vote : 0;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    stripes_survey(const Batch batch, const float* __restrict__ sinograms, Survey* __restrict__ surveys) {
  const int column = blockIdx.x * BLOCK + threadIdx.x;
  const int first = blockIdx.y * survey_angles;
  const int row = blockIdx.z;
  if (column >= batch.columns) return;
  const auto line = [&](int k) {
    return line_of(sinograms, batch, row, reflected(first - before + k, batch.angles));
  };

  float samples[held];
  if (first >= before && first - before + held <= batch.angles) {
    // With no branch between them, the loads are in flight together.
#pragma unroll
    for (int k = 0; k < held; ++k) samples[k] = line_of(sinograms, batch, row, first - before + k)[column];
  } else {
#pragma unroll
    for (int k = 0; k < held; ++k) samples[k] = line(k)[column];
  }
#pragma unroll
  for (int k = 0; k < held; ++k) {
    if (!tomo::usable(samples[k])) samples[k] = stand_in(line(k), column, batch.columns);
  }

  Survey survey{0, 0};
#pragma unroll
  for (int k = 0; k < survey_angles; ++k) {
    // A sum of differences is exactly zero for a stuck pixel.
    float distance = 0;
#pragma unroll
    for (int other = k; other < k + mean_angles; ++other) distance += samples[other] - samples[k + before];
    if (first + k < batch.angles) {
      survey.roughness += fabsf(distance) * (1.0f / mean_angles);
      survey.noise_votes += noise_vote(samples + k + before);
    }
  }
  surveys[(static_cast<long long>(row) * gridDim.y + blockIdx.y) * batch.columns + column] = survey;
}
