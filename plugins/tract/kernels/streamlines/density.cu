// Counts each streamline once in every voxel that holds one of its points. A group of lanes gathers the
// voxels in a hash set in shared memory. A streamline too long for the set is taken in stretches, and voxels
// that an earlier stretch has visited are struck out, so the count is exact at any length.
#include "streamline.cuh"

using namespace tract;

constexpr int most_slots = SLOTS;
constexpr int longest_stretch = most_slots / 2;

/// Voxels by open addressing, never more than half full. The whole group makes and counts it.
class VoxelSet {
 public:
  __device__ VoxelSet(unsigned* slots, int most_voxels) : slots_(slots), shift_(__clz(2 * most_voxels - 1)) {
    for (int slot = Group::lane(); slot < size(); slot += lanes) slots_[slot] = vacant;
    Group::sync();
  }

  __device__ void insert(unsigned voxel) {
    for (int slot = home_of(voxel);; slot = after(slot)) {
      const unsigned held = replace(slot, vacant, voxel);
      if (held == vacant || held == voxel) return;
    }
  }

  __device__ void strike_out(unsigned voxel) {
    for (int slot = home_of(voxel);; slot = after(slot)) {
      const unsigned held = replace(slot, voxel, voxel | struck);
      if (held == vacant || (held & ~struck) == voxel) return;
    }
  }

  __device__ void count_into(unsigned* density) const {
    Group::sync();
    for (int slot = Group::lane(); slot < size(); slot += lanes) {
      if ((slots_[slot] & struck) == 0) atomicAdd(density + slots_[slot], 1U);
    }
  }

 private:
  static constexpr unsigned struck = 0x80000000;
  static constexpr unsigned vacant = 0xffffffff;

  __device__ int size() const { return 1 << (32 - shift_); }
  __device__ int home_of(unsigned voxel) const { return static_cast<int>(voxel * 0x9e3779b1U >> shift_); }
  __device__ int after(int slot) const { return (slot + 1) & (size() - 1); }

  /// Changes the slot only if it holds `expected`, and returns what it held. Lanes may meet in one slot.
  __device__ unsigned replace(int slot, unsigned expected, unsigned wanted) {
    if constexpr (lanes == 1) {
      const unsigned held = slots_[slot];
      if (held == expected) slots_[slot] = wanted;
      return held;
    } else {
      return atomicCAS(slots_ + slot, expected, wanted);
    }
  }

  unsigned* slots_;
  int shift_;
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    add_density(const float* points, const long long* offsets, long long count, GridMap map,
                unsigned* density) {
  __shared__ unsigned slots[BLOCK / lanes][most_slots];
  const long long index = Group::index();
  if (index >= count) return;
  const Streamline streamline(points, offsets, index);
  for (int begin = 0, end = 0; begin < streamline.size; begin = end) {
    end += min(streamline.size - begin, longest_stretch);
    VoxelSet visited(slots[threadIdx.x / lanes], end - begin);
    for (int i = begin + Group::lane(); i < end; i += lanes) {
      const long long voxel = streamline.voxel(map, i);
      if (voxel >= 0) visited.insert(static_cast<unsigned>(voxel));
    }
    Group::sync();
    for (int i = Group::lane(); i < begin; i += lanes) {
      const long long voxel = streamline.voxel(map, i);
      if (voxel >= 0) visited.strike_out(static_cast<unsigned>(voxel));
    }
    visited.count_into(density);
  }
}
