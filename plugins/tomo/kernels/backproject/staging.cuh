// How the staging kernels of both projectors store the lanes of a bin or a pixel.
#pragma once

#include "common.cuh"

namespace tomo {

constexpr int block = STAGE_THREADS;
constexpr int lanes = LANES;
constexpr Storage storage = Storage::STORAGE;

// A thread stores up to 16 bytes at once, so several may share a bin.
constexpr int widest = storage == Storage::float32 ? 4 : 8;
constexpr int lanes_at_once = lanes < widest ? lanes : widest;
constexpr int parts = lanes / lanes_at_once;
constexpr int threads_per_bin = block < parts ? 1 : parts;

template <class T>
__device__ inline void store_whole(T* to, const Pack<T, lanes_at_once>& pack) {
  if constexpr (sizeof pack == sizeof(uint4)) {
    uint4 bits;
    memcpy(&bits, &pack, sizeof bits);
    __stwb(reinterpret_cast<uint4*>(to), bits);  // NVRTC would split a plain store.
  } else {
    store(to, pack);
  }
}

__device__ inline void store_part(void* staged, long long bin, int first_lane,
                                  const Pack<float, lanes_at_once>& values) {
  if constexpr (storage == Storage::float32) {
    store_whole(static_cast<float*>(staged) + bin * lanes + first_lane, values);
  } else {
    Pack<kiln::Half, lanes_at_once> high;
    Pack<kiln::Half, lanes_at_once> remainder;
    for (int i = 0; i < lanes_at_once; ++i) {
      high.at[i] = kiln::Half(values.at[i]);
      remainder.at[i] = kiln::Half(values.at[i] - static_cast<float>(high.at[i]));
    }
    kiln::Half* to =
        static_cast<kiln::Half*>(staged) + bin * lanes * (storage == Storage::split ? 2 : 1) + first_lane;
    store_whole(to, high);
    if constexpr (storage == Storage::split) store_whole(to + lanes, remainder);
  }
}

}  // namespace tomo
