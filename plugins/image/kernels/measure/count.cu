// Each block counts its share of the elements in shared memory, and then adds to the totals.
#include "bins.cuh"
#include "elements.cuh"

using namespace image::measure;

using Element = IMAGE_T;
using Total = unsigned long long;
constexpr int threads = BLOCK;
constexpr int width = group_width<Element>;
/// Bytes are counted by value, and only then given their bins.
constexpr bool counts_values = sizeof(Element) == 1;
constexpr int byte_values = 256;

__device__ __forceinline__ void add_one(unsigned* counter) {
  if constexpr (threads > 1) {
    atomicAdd(counter, 1);
  } else {
    ++*counter;
  }
}

/// A stretch of the bins. Where there is room, each has several counters, so that the lanes of a warp do not
/// meet in a bank.
struct SomeBins {
  unsigned* counters;
  unsigned count;
  int copies;

  __device__ SomeBins(unsigned* memory, int room, int bins)
      : counters(memory), count(bins), copies(min(min(threads, 32), 1 << (31 - __clz(room / bins)))) {}

  __device__ void add(unsigned bin) const {
    if (counts_values || bin < count) add_one(&counters[bin * copies + (threadIdx.x & (copies - 1))]);
  }

  template <class Take>
  __device__ void hand_over(const Take& take) const {
    for (unsigned bin = threadIdx.x; bin < count; bin += threads) {
      unsigned sum = 0;
      for (int copy = 0; copy < copies; ++copy) sum += counters[bin * copies + ((bin + copy) & (copies - 1))];
      if (sum > 0) take(bin, sum);
    }
  }
};

/// Of very many bins, each counter goes to the first that asks for it. A crowded bin is likely to be that
/// one.
struct ManyBins {
  static constexpr int slots = COUNTERS / 2;
  unsigned* counters;
  unsigned count;
  Total* totals;

  __device__ void add(unsigned bin) const {
    if (bin >= count) return;
    const int slot = bin % slots;
    const unsigned tag = bin + 1;
    unsigned owner = counters[slots + slot];
    if (owner == 0) owner = atomicCAS(&counters[slots + slot], 0U, tag);
    if (owner == 0 || owner == tag) return add_one(&counters[slot]);
    atomicAdd(&totals[bin], Total{1});
  }

  template <class Take>
  __device__ void hand_over(const Take& take) const {
    for (int slot = threadIdx.x; slot < slots; slot += threads) {
      if (counters[slot] > 0) take(counters[slots + slot] - 1, counters[slot]);
    }
  }
};

class BinFinder {
 public:
  __device__ explicit BinFinder(const Bins& bins)
      : edges_(bins.edges), low_(bins.low), scale_(bins.scale), margin_(bins.margin), count_(bins.count) {}

  /// Gives -1 or the count of bins for a value outside them.
  __device__ int operator()(Real<Element> value) const {
    if (edges_ == nullptr) return whole_below(value - low_);
    if (!is_short_integer<Element> && value != value) return -1;
    const Real<Element> position = (value - low_) * scale_;
    // A position that is NaN leaves all bins in doubt. One past the last bin may be its upper edge.
    int first = whole_below(fmin(fmax(position - margin_, Real<Element>{-1}), count_ - 1));
    int last = whole_below(position + margin_ < count_ ? position + margin_ : count_);
    while (first < last) {
      const int middle = (first + last + 1) >> 1;
      const bool is_beyond = value >= edges_[middle];
      first = is_beyond ? middle : first;
      last = is_beyond ? last : middle - 1;
    }
    return first;
  }

 private:
  __device__ static int whole_below(float number) { return __float2int_rd(number); }
  __device__ static int whole_below(double number) { return __double2int_rd(number); }

  const double* edges_;
  Real<Element> low_;
  Real<Element> scale_;
  Real<Element> margin_;
  Real<Element> count_;
};

template <class Add>
__device__ __forceinline__ void for_each_chosen(const Element* image, const MASK_T* mask, long long count,
                                                const Add& add) {
  const Stretch<width, threads> stretch(count);
  for (long long at = stretch.first; at < stretch.end; at += stretch.step) {
    const auto group = Group<Element, width>::load(image + at, stretch.end - at);
    const unsigned chosen = stretch.chosen(mask, at);
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if ((chosen >> i & 1) != 0) add(group[i]);
    }
  }
  meet<threads>();
}

/// A block has `room` counters. The grid's second axis deals out bins that are more than that.
extern "C" __global__ void __launch_bounds__(BLOCK)
    count_bins(const Element* image, const MASK_T* mask, long long count, Bins bins, Total* totals,
               int room) {
  extern __shared__ unsigned memory[];
  for (int i = threadIdx.x; i < room; i += threads) memory[i] = 0;
  meet<threads>();
  const BinFinder bin_of(bins);
  const int first = blockIdx.y * room;
  const auto add_to_total = [&](unsigned bin, unsigned sum) {
    if (bin < static_cast<unsigned>(bins.count)) atomicAdd(&totals[first + bin], Total{sum});
  };
  if constexpr (counts_values) {
    const SomeBins counters(memory, room, byte_values);
    for_each_chosen(image, mask, count, [&](int value) { counters.add(value & (byte_values - 1)); });
    counters.hand_over([&](unsigned byte, unsigned sum) {
      add_to_total(bin_of(kiln::widen(static_cast<Element>(byte))), sum);
    });
  } else if (bins.count > static_cast<int>(gridDim.y) * room) {
    const ManyBins counters{memory, static_cast<unsigned>(bins.count), totals};
    for_each_chosen(image, mask, count, [&](Real<Element> value) { counters.add(bin_of(value)); });
    counters.hand_over(add_to_total);
  } else {
    const SomeBins counters(memory, room, min(bins.count - first, room));
    for_each_chosen(image, mask, count, [&](Real<Element> value) { counters.add(bin_of(value) - first); });
    counters.hand_over(add_to_total);
  }
}
