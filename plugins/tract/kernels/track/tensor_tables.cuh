// A block's copy of the tables in shared memory, with the matrices as operands for tensor cores.
#pragma once

#include <kiln/device/tensor_core.cuh>

#include "sizes.cuh"

namespace tract::track {

/// A matrix of halves, in panels of 16 columns.
template <int Rows, int Columns>
struct alignas(256) Operand {
  using Product = kiln::TensorProduct<32, 16, 16>;
  static constexpr int panel_bytes = 32 * Rows;

  char bytes[Rows * Columns > 0 ? 2 * Rows* Columns : 1];

  __device__ void set(int row, int column, float value) {
    *reinterpret_cast<kiln::Half*>(bytes + column / 16 * panel_bytes +
                                   Product::Layout::at(row, column % 16)) = kiln::Half(value);
  }

  /// Adds `left` times the 16 rows from `row` on of one panel.
  __device__ void multiply(float (&sums)[8], const uint32_t (&left)[4], int row, int panel) const {
    Product::add(sums, left, kiln::shared_address(bytes) + panel * panel_bytes + 32 * row, 0, 0);
  }
};

constexpr int operand_coefficients = round_up(coefficients, 16);

struct TensorTables {
  Operand<operand_coefficients, padded_directions> synthesis;
  Operand<terms * padded_directions, operand_coefficients> analysis;
  Operand<operand_coefficients, slots> sampling;
  float4 vectors[slots];
  unsigned short neighbours[RULE == 0 ? slots * padded_degree : 8];

  /// Where a direction goes in a product, so that the eight of one call of the generator land in one lane.
  __device__ static int place_of(int direction) {
    const int lane = direction / 8 % 4;
    return direction / 32 * 32 + direction % 8 / 2 * 8 + 2 * lane + direction % 2;
  }

  /// Carries each rounding error on to the next direction, so that a constant signal still has a flat ODF.
  __device__ void load_analysis(const float* from, int first_row, int coefficient) {
    float error = 0.0f;
#pragma unroll 8
    for (int i = 0; i < padded_directions; ++i) {
      const float exact =
          i < directions ? from[(first_row + i) * padded_coefficients + coefficient] + error : 0.0f;
      error = exact - static_cast<float>(kiln::Half(exact));
      analysis.set(place_of(first_row + i), coefficient, exact);
    }
  }

  /// By the whole block. Returns the tables to use from then on.
  __device__ Tables load(const Tables& from) {
    for (int i = threadIdx.x; i < operand_coefficients * padded_directions; i += blockDim.x) {
      const int coefficient = i / max(padded_directions, 1);
      synthesis.set(coefficient, place_of(i - coefficient * padded_directions), from.synthesis[i]);
    }
    for (int i = threadIdx.x; i < terms * operand_coefficients; i += blockDim.x)
      load_analysis(from.analysis, i / operand_coefficients * padded_directions, i % operand_coefficients);
    for (int i = threadIdx.x; i < operand_coefficients * slots; i += blockDim.x)
      sampling.set(i / slots, i % slots, from.sampling[i]);
    for (int i = threadIdx.x; i < slots; i += blockDim.x)
      vectors[i] = reinterpret_cast<const float4*>(from.vectors)[i];
    for (int i = threadIdx.x; i < static_cast<int>(sizeof neighbours / 2); i += blockDim.x)
      neighbours[i] = from.neighbours[i];
    __syncthreads();
    return {nullptr, nullptr, nullptr, &vectors[0].x, neighbours, from.cones};
  }
};

}  // namespace tract::track
