// A team shares the work on one row: a warp on a GPU, and one thread, whose loops vectorise, on the CPU.
#pragma once

#include <kiln/device/lane_group.cuh>

template <int lanes>
struct Team : kiln::LaneGroup<lanes> {
  using Group = kiln::LaneGroup<lanes>;

  __device__ static double dot(const double* a, const double* b, int count) {
    // Separate sums keep several loads, or vectors, in flight.
    constexpr int strands = lanes == 1 ? 16 : 4;
    double sums[strands] = {};
    int i = Group::lane();
    for (; i + (strands - 1) * lanes < count; i += strands * lanes) {
      for (int k = 0; k < strands; ++k) sums[k] += a[i + k * lanes] * b[i + k * lanes];
    }
    double total = 0;
    for (; i < count; i += lanes) total += a[i] * b[i];
    for (int k = 0; k < strands; ++k) total += sums[k];
    return Group::sum(total);
  }
};
