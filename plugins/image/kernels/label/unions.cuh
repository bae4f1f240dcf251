// Gathers the pairs of runs that a warp finds, so that all of its lanes have one to unite.
#pragma once

#include <kiln/device/lane_group.cuh>

#include "forest.cuh"

namespace image::label {

/// All lanes call together. A lone lane never waits, which makes it the variant for the CPU.
template <int lanes, class Trees>
class Unions {
 public:
  using Warp = kiln::LaneGroup<lanes, true>;
  static constexpr int room_per_lane = 2;

  /// `room` is the block's, in shared memory.
  __device__ Unions(const Trees& forest, uint2* room)
      : forest_(forest), waiting_(room + threadIdx.x / lanes * lanes * room_per_lane) {}

  __device__ static bool any(bool vote) { return Warp::ballot(vote) != 0; }

  __device__ __forceinline__ void add(bool has_pair, unsigned one, unsigned other) {
    if constexpr (lanes == 1) {
      if (has_pair) forest_.unite(one, other);
      return;
    }
    const unsigned adders = Warp::ballot(has_pair);
    if (has_pair) waiting_[count_ + __popc(adders & ((1U << Warp::lane()) - 1))] = make_uint2(one, other);
    count_ += __popc(adders);
    if (count_ >= lanes) unite_last(lanes);
  }

  __device__ __forceinline__ void finish() {
    if (count_ > 0) unite_last(count_);
  }

 private:
  __device__ __forceinline__ void unite_last(int taken) {
    count_ -= taken;
    Warp::sync();
    if (Warp::lane() < taken) {
      const uint2 pair = waiting_[count_ + Warp::lane()];
      forest_.unite(pair.x, pair.y);
    }
    Warp::sync();
  }

  Trees forest_;
  uint2* waiting_;
  int count_ = 0;
};

}  // namespace image::label
