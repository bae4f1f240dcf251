// Applies a generated function to every element. The generated text defines `Result`, `Inputs` and `element`.
#include <kiln/device/convert.cuh>

namespace elements {

constexpr int block = BLOCK;
constexpr int width = WIDTH;
constexpr int groups = PPT;
constexpr int per_thread = width * groups;

/// Pointers, sizes or numbers, each at the start of a slot.
struct Slots {
  uint64_t slots[16];

  template <class Type>
  __device__ Type get(int slot) const {
    Type value;
    memcpy(&value, &slots[slot], sizeof value);
    return value;
  }
};

template <class Type>
struct alignas(sizeof(Type) * width < 16 ? sizeof(Type) * width : 16) Group {
  Type values[width];
};

/// A thread's elements: `groups` runs of `width` neighbours where the tile is whole and all is aligned, else
/// single ones. Either way, neighbouring threads take neighbouring memory.
struct Share {
  const Slots& inputs;
  const Slots& sizes;
  int64_t tile_start;
  int tile_size;

  __device__ int64_t group(int index) const { return tile_start / width + threadIdx.x + index * block; }
  __device__ int single(int index) const { return threadIdx.x + index * block; }
};

template <class Type>
struct Held {
  Group<Type> group[groups];

  __device__ Type& operator[](int index) { return group[index / width].values[index % width]; }
};

/// An input of the result's shape.
template <class Type, int slot>
struct Array : Held<Type> {
  __device__ void load_groups(const Share& share) {
#pragma unroll
    for (int i = 0; i < groups; ++i)
      this->group[i] = share.inputs.get<const Group<Type>*>(slot)[share.group(i)];
  }

  __device__ void load_singly(const Share& share) {
    const Type* tile = share.inputs.get<const Type*>(slot) + share.tile_start;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) (*this)[i] = tile[min(share.single(i), share.tile_size - 1)];
  }
};

/// An input that lacks leading axes, and so starts again and again.
template <class Type, int slot>
struct Repeated : Held<Type> {
  // Visits `count` indices that are a block apart, with two divisions in all.
  template <int count, class Visit>
  __device__ static void walk(uint64_t first, uint64_t period, Visit visit) {
    const uint64_t stride = period > block ? block : block % static_cast<unsigned>(period);
    uint64_t index = first % period;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      visit(i, index);
      index += stride;
      if (index >= period) index -= period;
    }
  }

  __device__ void load_groups(const Share& share) {
    const auto* data = share.inputs.get<const Group<Type>*>(slot);
    walk<groups>(share.group(0), share.sizes.get<uint64_t>(slot) / width,
                 [&](int i, uint64_t index) { this->group[i] = data[index]; });
  }

  __device__ void load_singly(const Share& share) {
    const auto* data = share.inputs.get<const Type*>(slot);
    walk<per_thread>(share.tile_start + share.single(0), share.sizes.get<uint64_t>(slot),
                     [&](int i, uint64_t index) { (*this)[i] = data[index]; });
  }
};

/// An input without axes, whose one value serves every element.
template <class Type, int slot>
struct Scalar {
  Type value;

  __device__ Type operator[](int) const { return value; }
  __device__ void load_groups(const Share& share) { value = *share.inputs.get<const Type*>(slot); }
  __device__ void load_singly(const Share& share) { load_groups(share); }
};

template <class... Sources>
struct List {};

}  // namespace elements

#include <kiln/generated.cuh>

namespace elements {

// All loads come before the first store, so that they are in flight together. One piece of code computes an
// element wherever it lies, so that its rounding does not depend on the slabs.
template <class... Sources>
__device__ __forceinline__ void map(const Share& share, const Slots& numbers, Result* result, bool in_groups,
                                    Sources... sources) {
  if (in_groups) {
    (sources.load_groups(share), ...);
  } else {
    (sources.load_singly(share), ...);
  }
  Held<Result> values;
#pragma unroll
  for (int i = 0; i < per_thread; ++i) values[i] = element(numbers, sources[i]...);
  if (in_groups) {
#pragma unroll
    for (int i = 0; i < groups; ++i)
      reinterpret_cast<Group<Result>*>(result)[share.group(i)] = values.group[i];
    return;
  }
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (share.single(i) < share.tile_size) result[share.tile_start + share.single(i)] = values[i];
  }
}

template <class... Sources>
__device__ __forceinline__ void map(List<Sources...>, const Share& share, const Slots& numbers,
                                    Result* result, bool in_groups) {
  map(share, numbers, result, in_groups, Sources{}...);
}

}  // namespace elements

/// `alignment` is a number of elements that divides every array's address and every repeated input's size.
extern "C" __global__ void __launch_bounds__(BLOCK)
    map_elements(elements::Slots inputs, elements::Slots sizes, elements::Slots numbers,
                 elements::Result* result, int64_t count, int alignment) {
  using namespace elements;
  constexpr int64_t tile = block * per_thread;
  const int64_t start = blockIdx.x * tile;
  const Share share{inputs, sizes, start, static_cast<int>(min(tile, count - start))};
  if (share.single(0) >= share.tile_size) return;
  map(Inputs{}, share, numbers, result, share.tile_size == tile && alignment % width == 0);
}
