// Applies a generated function to every element. The generated text defines `Result`, `Inputs` and `element`.
#include <kiln/device/convert.cuh>

namespace elements {

constexpr int block = BLOCK;
constexpr int width = WIDTH;
constexpr int groups = PPT;

/// Pointers and numbers, each at the start of a slot.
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

template <class Type, int slot>
struct Array {
  struct Loaded {
    Group<Type> group[groups];
    __device__ Type at(int index, int i) const { return group[index].values[i]; }
  };

  __device__ static Type at(const Slots& inputs, int64_t index) {
    return inputs.get<const Type*>(slot)[index];
  }

  __device__ static Loaded load(const Slots& inputs, int64_t first_group) {
    Loaded loaded;
#pragma unroll
    for (int i = 0; i < groups; ++i)
      loaded.group[i] = inputs.get<const Group<Type>*>(slot)[first_group + i * block];
    return loaded;
  }
};

/// An input without axes, whose one value serves every element.
template <class Type, int slot>
struct Scalar {
  struct Loaded {
    Type value;
    __device__ Type at(int, int) const { return value; }
  };

  __device__ static Type at(const Slots& inputs, int64_t) { return *inputs.get<const Type*>(slot); }
  __device__ static Loaded load(const Slots& inputs, int64_t) { return {at(inputs, 0)}; }
};

template <class... Sources>
struct List {};

}  // namespace elements

#include <kiln/generated.cuh>

namespace elements {

// All loads come before the first store, so that they are in flight together.
template <class... Loaded>
__device__ __forceinline__ void store(const Slots& numbers, Group<Result>* result, const Loaded&... loaded) {
#pragma unroll
  for (int index = 0; index < groups; ++index) {
    Group<Result> group;
#pragma unroll
    for (int i = 0; i < width; ++i) group.values[i] = element(numbers, loaded.at(index, i)...);
    result[index * block] = group;
  }
}

template <class... Sources>
__device__ __forceinline__ void map(List<Sources...>, const Slots& inputs, const Slots& numbers,
                                    Result* result, int64_t count, bool is_aligned) {
  constexpr int64_t tile = block * width * groups;
  const int64_t first = blockIdx.x * tile;
  if (is_aligned && first + tile <= count) {
    const int64_t group = first / width + threadIdx.x;
    return store(numbers, reinterpret_cast<Group<Result>*>(result) + group, Sources::load(inputs, group)...);
  }
#pragma unroll 1
  for (int64_t i = first + threadIdx.x; i < first + tile && i < count; i += block)
    result[i] = element(numbers, Sources::at(inputs, i)...);
}

}  // namespace elements

extern "C" __global__ void __launch_bounds__(BLOCK)
    map_elements(elements::Slots inputs, elements::Slots numbers, elements::Result* result, int64_t count,
                 bool is_aligned) {
  elements::map(elements::Inputs{}, inputs, numbers, result, count, is_aligned);
}
